import { quote, withoutFlags } from "../../script.ts";
import type { Runner } from "../runner.ts";
import { fromLcov } from "../shared/executed.ts";
import { MOST_FILES, valuesOf } from "../shared/flags.ts";
import reporter from "./reporter.mjs?raw";

const REPLACED = /^(run|watch|dev|-[uw]|--(run|watch|no-watch|ui|update|allowOnly|passWithNoTests|changed))$/;
const REPLACED_VALUED = /^--(reporter|outputFile(\.\w+)?|bail)$/;
const VALUED = /^(-[crt]|--(config|root|dir|project|environment|pool|mode|exclude|testTimeout|maxWorkers))$/;
const COVERAGE_VALUED =
  /^--coverage\.(thresholds\.(lines|branches|functions|statements)|include|exclude|provider|reporter|reportsDirectory)$/;
/** Before 1.0, Vitest takes `=false` for a text, and so for true. */
const OFF = "--no-coverage.enabled";
/** Vitest measures coverage only through a package that the project may not have. */
const ON_IF_POSSIBLE = `$([ -d node_modules/@vitest/coverage-v8 ] && echo --coverage.enabled=true || echo ${OFF})`;

export const vitest: Runner = {
  name: "vitest",
  namesFiles: true,
  modules: ["vitest"],
  assets: { "vitest-reporter.mjs": reporter },
  pulses: true,

  find: (words) => words.findIndex((word) => /(^|\/)vitest(\.mjs)?$/.test(word)),

  command([program = "", ...rest], { assets, files, exact, coverage }) {
    const own = withoutFlags(rest, REPLACED, REPLACED_VALUED);
    const plain = withoutFlags(own, /^--coverage/, COVERAGE_VALUED);
    const filters = withoutFlags(plain, /^-/, VALUED);
    // Filters add up, so one of ours beside one of the script's would run a file that the project leaves out.
    const listed = files && (exact || filters.length === 0) && files.length <= MOST_FILES ? files : [];
    const kept = plain.filter((word) => !(listed.length > 0 && filters.includes(word)));
    const measured = coverage
      ? [ON_IF_POSSIBLE, "--coverage.reporter=lcovonly", `--coverage.reportsDirectory=${quote(coverage)}`]
      : [OFF];
    return [
      program,
      "run",
      ...listed.map(quote),
      ...(files || coverage ? [...kept, ...measured] : own),
      "--reporter=default",
      `--reporter=${quote(`${assets}/vitest-reporter.mjs`)}`,
      "--bail=0",
      "--passWithNoTests",
    ];
  },

  executed: fromLcov,

  settings: (words) => [
    ...valuesOf(words, /^(-c|--config)$/),
    "**/vite.config.*",
    "**/vitest.{config,workspace,projects}.*",
    "**/vitest.*.config.*",
  ],
};
