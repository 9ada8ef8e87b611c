import { quote, withoutFlags } from "../script.ts";
import { readAny } from "./exit-code.ts";
import { EACH_FILE, type Runner } from "./runner.ts";
import { fromV8 } from "./shared/executed.ts";
import { filesMatching, isPreparation, programAt, scriptGlobs, valuesOf } from "./shared/flags.ts";
import { failureOf, printedBy } from "./shared/printed.ts";
import { entryOf, parseTap } from "./shared/tap.ts";

const VALUED = /^(-[ri]|--(require|import|ignore(-pattern)?))$/;

const named = (words: string[]): string[] =>
  withoutFlags(words.slice(1), /^-/, VALUED).filter((word) => !isPreparation(word));

/** Its TAP names no file, and one error ends its process, so each file gets a process of its own. */
export const tape: Runner = {
  name: "tape",
  modules: ["tape"],
  captures: true,
  lenient: true,

  find: (words) => programAt(words, /(^|\/)(blue-|babel-)?tape(-runner)?$/),

  split(words, paths) {
    // It finds a file as `require` does.
    const globs = named(words).map((word) =>
      /[.*]/.test(word.slice(2)) ? word : `${word.replace(/\/$/, "")}{.js,/index.js}`,
    );
    const files = filesMatching(globs, paths);
    // What a build makes is not in the tree yet.
    return files.length > 0 ? files : null;
  },

  command(words, { isSplit, coverage }) {
    const own = isSplit ? [...words.filter((word) => !named(words).includes(word)), EACH_FILE] : words;
    return [...(coverage ? ["env", `NODE_V8_COVERAGE=${quote(coverage)}`] : []), ...own];
  },

  async read(output) {
    const { file, exitCode } = output;
    const printed = await printedBy(output);
    const tap = await parseTap(printed.out);
    if (!file) return readAny(output);
    if (tap) return [entryOf(file, tap, printed, exitCode)];
    // It prints nothing until the file has loaded.
    return exitCode === 0 ? [] : [{ file, errors: [failureOf(printed, exitCode).message], tests: [] }];
  },

  executed: fromV8,

  patterns: (words) =>
    scriptGlobs([...withoutFlags(words.slice(1), /^-/, VALUED), ...valuesOf(words, /^(-r|--require|--import)$/)]),
};
