import { withoutFlags } from "../script.ts";
import { readAny } from "./exit-code.ts";
import { EACH_FILE, type Runner } from "./runner.ts";
import { filesIn, programAt, valuesOf } from "./shared/flags.ts";
import { printedBy } from "./shared/printed.ts";
import { entryOf, parseTap } from "./shared/tap.ts";

const VALUED = /^(-[IPMe]|--(exec|ext|harness|source|rc|rules))$/;
const REPORTING = /^(-[ja]|--(jobs|archive|formatter|state(file)?))$/;

const own = (words: string[]): string[] => (words.includes("::") ? words.slice(0, words.indexOf("::")) : words);
const kept = (words: string[]): string[] =>
  withoutFlags(own(words), /^(-[qQf]|--(quiet|QUIET|timer|failures))$/, REPORTING);
const named = (words: string[]): string[] => withoutFlags(kept(words).slice(1), /^-/, VALUED);

/** Perl's. Only a run of one file gives that file's TAP, its errors and its exit code together. */
export const prove: Runner = {
  name: "prove",
  namesFiles: true,
  captures: true,
  lenient: true,

  find: (words) => programAt(words, /(^|\/)prove$/),

  split(words, paths) {
    const [extension = ".t"] = valuesOf(words, /^--ext$/);
    const recurses = own(words).some((word) => /^(-[a-z]*r[a-z]*|--recurse)$/.test(word));
    return filesIn(named(words).length > 0 ? named(words) : ["t"], extension.replace(/^\./, ""), recurses, paths);
  },

  command(words, { isSplit }) {
    if (!isSplit) return words;
    const flags = kept(words).filter((word) => !named(words).includes(word));
    return [...flags, "--verbose", "--nocolor", EACH_FILE, ...words.slice(own(words).length)];
  },

  async read(output) {
    if (!output.file) return readAny(output);
    const { out, err } = await printedBy(output);
    // Its own word on a file that passed would be read as one more test.
    const text = out.replace(/^ok( +\d+ ms.*)?\n(?=All tests successful)/m, "");
    const tap = (await parseTap(text)) ?? { points: [], isComplete: output.exitCode === 0 };
    const entry = entryOf(output.file, tap, { out: "", err: err || out }, output.exitCode);
    // Test::More explains each failure on standard error, in their order.
    const reasons = err.split(/^(?=#\s+Failed test)/m).filter((part) => /^#\s+Failed test/.test(part));
    const failed = entry.tests.filter(({ names, status }) => status === "failed" && names.length === 1);
    for (const [index, test] of failed.entries())
      test.message = `${test.message}\n${reasons[index] ?? ""}`.trim().slice(0, 4000);
    return [entry];
  },

  settings: () => [".proverc"],
};
