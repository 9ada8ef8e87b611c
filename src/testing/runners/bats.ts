import { withoutFlags } from "../script.ts";
import { readAny } from "./exit-code.ts";
import { EACH_FILE, type Runner } from "./runner.ts";
import { filesIn, programAt } from "./shared/flags.ts";

const VALUED =
  /^(-f|--(filter(-tags|-status)?|negative-filter|code-quote-style|setup-suite-file|line-reference-format))$/;
const REPORTING = /^(-[Foj]|--((report-)?formatter|output|jobs|gather-test-outputs-in))$/;
const PLAIN = /^(-[ptT]|--(pretty|tap|timing|abort|no-parallelize-\w+-files))$/;

const kept = (words: string[]): string[] => withoutFlags(words, PLAIN, REPORTING);
const named = (words: string[]): string[] => withoutFlags(kept(words).slice(1), /^-/, VALUED);

/** Its TAP names no file, so each file gets a run of its own. */
export const bats: Runner = {
  name: "bats",
  namesFiles: true,
  captures: true,
  lenient: true,

  find: (words) => programAt(words, /(^|\/)bats$/),

  split: (words, paths) =>
    filesIn(
      named(words),
      "bats",
      words.some((word) => /^(-r|--recursive)$/.test(word)),
      paths,
    ),

  command(words, { isSplit }) {
    const own = kept(words).filter((word) => !isSplit || !named(words).includes(word));
    return [...own, "--tap", ...(isSplit ? [EACH_FILE] : [])];
  },

  async read(output) {
    const report = await readAny(output);
    if (!Array.isArray(report)) return report;
    // A file that cannot be read, or set up, is reported as one failed test.
    return report.map((entry) => {
      const broken = entry.tests.find(({ names }) =>
        /^(setup_(file|suite)( failed)?|bats-gather-tests)$/.test(`${names[0]}`),
      );
      return broken ? { ...entry, tests: [], errors: [broken.message ?? ""] } : entry;
    });
  },
};
