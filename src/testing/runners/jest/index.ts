import { quote, withoutFlags } from "../../script.ts";
import type { Runner } from "../runner.ts";
import { fromLcov } from "../shared/executed.ts";
import { MOST_FILES, valuesOf } from "../shared/flags.ts";
import reporter from "./reporter.cjs?raw";

const REPLACED = /^(-[ubo]|--(watch(All)?|updateSnapshot|bail|ci|json|onlyChanged|passWithNoTests))$/;
const VALUED =
  /^(-[ctw]|--(config|rootDir|env|maxWorkers|testTimeout|selectProjects|projects|testNamePattern|collectCoverageFrom|coverage[A-Z]\w+))$/;

export const jest: Runner = {
  name: "jest",
  namesFiles: true,
  modules: ["jest", "@jest/globals"],
  assets: { "jest-reporter.cjs": reporter },
  pulses: true,
  manifestKey: "jest",

  find: (words) => words.findIndex((word) => /(^|\/)jest(\.js)?$/.test(word)),

  command([program = "", ...rest], { assets, files, exact, coverage }) {
    const own = withoutFlags(rest, REPLACED, /^--(reporters|outputFile)$/);
    const filters = withoutFlags(own, /^-/, VALUED);
    const listed = files && (exact || filters.length === 0) && files.length <= MOST_FILES ? files : [];
    const kept = withoutFlags(own, /^--(coverage|collectCoverage)$/, /^--coverage[A-Z]\w+$/);
    const measured = coverage
      ? ["--coverage", "--coverageReporters=lcovonly", `--coverageDirectory=${quote(coverage)}`]
      : ["--coverage=false"];
    return [
      program,
      // An option that takes a list swallows the words after it, so paths go first.
      ...(listed.length > 0 ? [...listed.map(quote), "--runTestsByPath"] : []),
      ...(files || coverage
        ? [...kept.filter((word) => listed.length === 0 || !filters.includes(word)), ...measured]
        : own),
      ...["--ci", "--bail=0", "--passWithNoTests", "--watchman=false", "--reporters=default"],
      `--reporters=${quote(`${assets}/jest-reporter.cjs`)}`,
    ];
  },

  executed: fromLcov,

  settings: (words) => [...valuesOf(words, /^(-c|--config)$/), "**/jest.config.*", "**/jest.*.config.*"],
};
