import { resolve } from "node:path";
import { quote, withoutFlags } from "../script.ts";
import { readAny } from "./exit-code.ts";
import type { Runner } from "./runner.ts";
import { MOST_FILES, programAt, scriptGlobs, valuesOf } from "./shared/flags.ts";
import { printedBy } from "./shared/printed.ts";
import { parseTap, testsOf } from "./shared/tap.ts";

const VALUED =
  /^(-[tjg]|--(timeout|jobs|grep|node-arg|test-(arg|env|regex|ignore)|before|after|rcfile|plugin|include|exclude|tsconfig|coverage-(map|report)|nyc-arg|lines|branches|functions|statements))$/;
/** A part of the suite cannot meet a coverage threshold. Version 18 renamed the way to say so. */
const UNMEASURED = ["TAP_DISABLE_COVERAGE=1", "TAP_ALLOW_EMPTY_COVERAGE=1", "TAP_ALLOW_INCOMPLETE_COVERAGE=1"];
const unmeasuredBefore18 = (program: string): string =>
  `$(${program} --version | grep -qE '^1[0-7]\\.' && echo --no-coverage)`;

/** Each file is a subtest of its TAP. */
export const tap: Runner = {
  name: "tap",
  namesFiles: true,
  modules: ["tap"],
  captures: true,
  manifestKey: "tap",

  find: (words) => programAt(words, /(^|\/)tap$/),

  command([program = "", ...rest], { files, exact }) {
    const own = withoutFlags(rest, /^(run|-[bw]|-R.+|--(bail|watch|snapshot))$/, /^(-[Ro]|--(reporter|output-file))$/);
    if (!files) return [program, "-Rtap", "--no-bail", ...own];
    const flags = withoutFlags(
      own,
      /^--(100|cov|coverage|check-coverage)$/,
      /^--(lines|branches|functions|statements)$/,
    );
    const patterns = exact && files.length <= MOST_FILES ? withoutFlags(flags, /^-/, VALUED) : null;
    const listed = patterns ? [...flags.filter((word) => !patterns.includes(word)), ...files.map(quote)] : flags;
    return ["env", ...UNMEASURED, program, "-Rtap", "--no-bail", unmeasuredBefore18(program), ...listed];
  },

  async read(output) {
    const { out, err } = await printedBy(output);
    const parsed = await parseTap(out);
    if (!parsed?.isComplete) return readAny(output);
    return parsed.points.map(({ name, status, inner = [] }) => {
      const file = resolve(output.cwd, name);
      const tests = testsOf(inner);
      const isExplained = status !== "failed" || tests.some((test) => test.status === "failed");
      return { file, tests, errors: isExplained ? [] : [err.trim().slice(0, 4000) || "Its process failed."] };
    });
  },

  settings: (words) => [...valuesOf(words, /^--rcfile$/), "**/.taprc"],

  patterns: (words) => scriptGlobs(withoutFlags(words.slice(1), /^-/, VALUED)),
};
