import { posix } from "node:path";
import { groupedBy } from "../../domain/lists.ts";
import { readUntrusted } from "../files.ts";
import { type Report, WHOLE_COMMAND } from "../report.ts";
import { quote, withoutFlags } from "../script.ts";
import { readAny } from "./exit-code.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { fromV8 } from "./shared/executed.ts";
import { MOST_FILES, programAt, scriptGlobs, valuesOf } from "./shared/flags.ts";
import { printedBy } from "./shared/printed.ts";
import { type Point, parseTap } from "./shared/tap.ts";

const VALUED = /^(-[cmT]|--(concurrency|match|timeout|config|node-arguments))$/;
const SEPARATOR = " › ";
const SCRIPT = /\.[cm]?[jt]sx?$/;
const OF_FILE = /^(?:No tests found in (.+?)(?:, make sure.*)?|(.+) exited (?:with a non-zero exit code|due to).*)$/;

/** What ava puts before a title when it runs several files, from the whole path down to the name alone. */
function prefixesOf(path: string): string[] {
  const name = posix
    .basename(path)
    .replace(".spec.", ".")
    .replace(".test.", ".")
    .replace("test-", "")
    .replace(SCRIPT, "");
  const parts = [
    ...path
      .split("/")
      .slice(0, -1)
      .filter((part) => part !== "__tests__"),
    name,
  ];
  return parts.map((_, start) => parts.slice(start).join(SEPARATOR) + SEPARATOR);
}

/** Finds the file of a title by its prefix. Where there is none, one file ran: the one that holds most of the titles. */
async function placer(
  files: string[],
  titles: string[],
): Promise<(title: string) => [file: string, name: string] | null> {
  const pairs = files
    .toSorted((a, b) => a.length - b.length)
    .flatMap((file) => prefixesOf(file).map((prefix) => ({ file, prefix })));
  const byPrefix = groupedBy(pairs, ({ prefix }) => prefix);
  const texts = new Map<string, string>();
  for (const file of files) texts.set(file, (await readUntrusted(file)) ?? "");
  const holding = (some: string[], names: string[]): string | undefined => {
    const score = (file: string): number => [...names, "ava"].filter((name) => texts.get(file)?.includes(name)).length;
    return some.map((file) => ({ file, score: score(file) })).sort((a, b) => b.score - a.score)[0]?.file;
  };
  const prefixOf = (title: string): string | undefined => {
    const parts = title.split(SEPARATOR);
    return parts
      .map((_, end) => parts.slice(0, end).join(SEPARATOR) + SEPARATOR)
      .findLast((prefix) => byPrefix.has(prefix));
  };
  if (titles.filter(prefixOf).length * 2 <= titles.length) {
    const only = holding(files, titles);
    return (title) => (only ? [only, title] : null);
  }
  const owners = new Map(
    [...groupedBy(titles, (title) => `${prefixOf(title)}`)].map(([prefix, own]) => {
      const candidates = byPrefix.get(prefix)?.map(({ file }) => file) ?? [];
      return [
        prefix,
        holding(
          candidates,
          own.map((title) => title.slice(prefix.length)),
        ),
      ];
    }),
  );
  return (title) => {
    const prefix = prefixOf(title);
    return prefix && owners.has(prefix) ? [`${owners.get(prefix)}`, title.slice(prefix.length)] : null;
  };
}

/** An error outside any test has a stack or nothing, where a test's failure names its assertion or what it threw. */
const isOutside = ({ name, status, message = "" }: Point): boolean =>
  status === "failed" &&
  (OF_FILE.test(name) ||
    /^\w*(Error|Exception)( \[\w+\])?: |^(Uncaught exception|Unhandled rejection|Exited because|Timed out)/.test(
      name,
    )) &&
  !/^details: /m.test(message);

async function read(output: RunOutput): Promise<Report | Unread> {
  const tap = await parseTap((await printedBy(output)).out);
  if (!tap) return readAny(output);
  if (tap.points.some(({ name }) => /^Couldn.t find any files/.test(name))) return [];
  const files = output.testFiles().filter((file) => SCRIPT.test(file));
  const points = tap.points.filter((point) => !isOutside(point));
  const place = await placer(
    files,
    points.map(({ name }) => name),
  );
  const report: Report = points.map(({ name, status, message, crashed, snapshot }) => {
    const [file, title] = place(name) ?? [posix.join(output.cwd, WHOLE_COMMAND), name];
    return { file, errors: [], tests: [{ names: [title], status, message, crashed, snapshot }] };
  });
  // The error that ends a file comes before the line that names the file.
  let errors: string[] = [];
  for (const { name, message = name } of tap.points.filter(isOutside)) {
    errors.push(message);
    const path = OF_FILE.exec(name)?.slice(1).find(Boolean);
    if (!path) continue;
    report.push({ file: posix.resolve(output.cwd, path), errors, tests: [] });
    errors = [];
  }
  for (const error of errors) {
    const file = files.find((one) => error.includes(one)) ?? report[0]?.file ?? files[0];
    if (file) report.push({ file, errors: [error], tests: [] });
  }
  return [...groupedBy(report, ({ file }) => file)].map(([file, entries]) => ({
    file,
    errors: entries.flatMap(({ errors }) => errors),
    // Tests end in any order.
    tests: entries.flatMap(({ tests }) => tests).sort((a, b) => `${a.names}`.localeCompare(`${b.names}`, "en")),
  }));
}

export const ava: Runner = {
  name: "ava",
  namesFiles: true,
  modules: ["ava"],
  captures: true,
  manifestKey: "ava",

  find: (words) => programAt(words, /(^|\/)ava$/),

  command([program = "", ...rest], { files, exact, coverage }) {
    const own = withoutFlags(rest, /^(-[tuvw]|--(tap|update-snapshots|verbose|watch|fail-fast))$/, /^$/);
    const patterns = withoutFlags(own, /^-/, VALUED);
    // A pattern only narrows the files that its settings find, and by the name alone it also finds one that a build moved.
    const names = files && exact && files.length <= MOST_FILES ? files.map((file) => posix.parse(file).name) : [];
    const listed =
      names.every((name) => /^[\w.-]+$/.test(name)) && patterns.length === 0
        ? names.map((name) => quote(`**/${name}.*`))
        : [];
    const measured = coverage ? ["env", `NODE_V8_COVERAGE=${quote(coverage)}`] : [];
    return [...measured, program, ...listed, "--tap", "--no-fail-fast", ...own];
  },

  read,

  executed: fromV8,

  settings: (words) => [...valuesOf(words, /^--config$/), "**/ava.config.*"],

  patterns: (words) => [
    ...scriptGlobs(withoutFlags(words.slice(1), /^-/, VALUED)),
    "{,src/,source/}test.{js,cjs,mjs,ts}",
    "**/test-*.{js,cjs,mjs}",
  ],
};
