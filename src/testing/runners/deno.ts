import { resolve } from "node:path";
import { groupedBy } from "../../domain/lists.ts";
import { type Report, unread } from "../report.ts";
import { quote, withoutFlags } from "../script.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { MOST_FILES, subcommandAt } from "./shared/flags.ts";
import { casesAt, resultOf } from "./shared/junit-xml.ts";
import { printedBy } from "./shared/printed.ts";

const VALUED = /^(-[cL]|--(config|filter|import-map|lock|cert|location|seed|ext|preload|log-level))$/;
const TEST_FILE = /(^|[/._])test\.[cm]?[jt]sx?$|\/__tests__\/.*\.[cm]?[jt]sx?$/;
const UNCAUGHT = /^(\S.*) \(uncaught error\)\n(error: .*(?:\n.+)*)/gm;

async function read(output: RunOutput): Promise<Report | Unread> {
  const { out, err } = await printedBy(output);
  const cases = await casesAt(`${output.report}.xml`);
  if (!cases) {
    if (err.includes("No test modules found")) return [];
    // Like a compiler, it runs no file until all of them load and have the right types.
    const error = /^(TS\d+ \[ERROR\]|error: )(?!Test failed).*/ms
      .exec(err)?.[0]
      .split("\nStack backtrace")[0]
      ?.slice(0, 4000);
    const files = output.testFiles().filter((file) => TEST_FILE.test(file));
    return error && files.length > 0
      ? files.map((file) => ({ file, errors: [error], tests: [] }))
      : unread(`${output.report}.xml`);
  }
  // A step's own file is the library's that made it, as with `describe` and `it`.
  const homes = new Map(
    cases
      .map(([{ attributes }]) => [attributes.name, attributes.classname ?? ""])
      .filter(([, file]) => !/^\w+:/.test(`${file}`)) as [string, string][],
  );
  const byFile = groupedBy(cases, ([{ attributes }]) => {
    const { classname = "", name = "" } = attributes;
    return resolve(
      output.cwd,
      /^\w+:/.test(classname) ? (homes.get(`${name.split(" > ")[0]}`) ?? classname) : classname,
    );
  });
  const uncaught = groupedBy([...out.matchAll(UNCAUGHT)], ([, file = ""]) => resolve(output.cwd, file));
  return [...new Set([...byFile.keys(), ...uncaught.keys()])].map((file) => ({
    file,
    errors: uncaught.get(file)?.map(([, , error = ""]) => error.slice(0, 4000)) ?? [],
    tests: (byFile.get(file) ?? []).map(([test]) => {
      const { status, message } = resultOf(test);
      return {
        names: [test.attributes.name ?? ""],
        status,
        message,
        ...(message?.includes("Snapshot") && { snapshot: true }),
      };
    }),
  }));
}

export const deno: Runner = {
  name: "deno test",
  namesFiles: true,
  captures: true,

  find: (words) => subcommandAt(words, /(^|\/)deno$/, "test"),

  command(words, { files, exact }) {
    const [at, end] = [words.indexOf("test") + 1, words.includes("--") ? words.indexOf("--") : words.length];
    const own = withoutFlags(words.slice(at, end), /^--(watch|fail-fast)$/, /^--(reporter|junit-path)$/);
    const patterns = files && exact && files.length <= MOST_FILES ? withoutFlags(own, /^-/, VALUED) : null;
    return [
      ...[...words.slice(0, at), '--junit-path="$DG_REPORT.xml"'],
      ...(patterns && files ? [...own.filter((word) => !patterns.includes(word)), ...files.map(quote)] : own),
      // These would record snapshots.
      ...words.slice(end).filter((word) => !/^(-u|--update)$/.test(word)),
    ];
  },

  read,

  patterns: () => ["**/test.{js,mjs,jsx,ts,mts,tsx}"],
};
