import { quote, withoutFlags } from "../../script.ts";
import type { Runner } from "../runner.ts";
import { fromV8 } from "../shared/executed.ts";
import { scriptGlobs, valuesOf } from "../shared/flags.ts";
import reporter from "./reporter.cjs?raw";

/** Mocha 5 and older refuse a flag that they do not know. */
const SERIAL = `$(grep -qs '"version": "[1-5]\\.' node_modules/mocha/package.json "$DG_ROOT/node_modules/mocha/package.json" || echo --no-bail --no-parallel)`;

export const mocha: Runner = {
  name: "mocha",
  namesFiles: true,
  modules: ["mocha"],
  assets: { "mocha-reporter.cjs": reporter },
  pulses: true,
  manifestKey: "mocha",

  find: (words) => words.findIndex((word) => /(^|\/)_?mocha(\.js)?$/.test(word)),

  command([program = "", ...rest], { assets, coverage }) {
    const own = withoutFlags(
      rest,
      /^(-[bwp]|--(bail|watch|parallel|fail-zero))$/,
      /^(-[ROj]|--(reporter(-options?)?|jobs))$/,
    );
    const path = quote(`${assets}/mocha-reporter.cjs`);
    const measured = coverage ? ["env", `NODE_V8_COVERAGE=${quote(coverage)}`] : [];
    return [...measured, program, ...own, SERIAL, `--require=${path}`, `--reporter=${path}`];
  },

  executed: fromV8,

  settings: (words) => [...valuesOf(words, /^--config$/), "**/.mocharc*"],

  patterns: (words) => scriptGlobs(withoutFlags(words.slice(1), /^-/, /^--(config|ignore|exclude)$/)),
};
