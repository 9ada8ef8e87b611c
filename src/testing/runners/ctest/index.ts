import { join, posix, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { readUntrusted } from "../../files.ts";
import { parseJson, type Report } from "../../report.ts";
import { quote, withoutFlags } from "../../script.ts";
import { hasTestName, isTestSupport } from "../../sides.ts";
import type { Runner, RunOutput, Unread } from "../runner.ts";
import { MOST_FILES, valuesOf } from "../shared/flags.ts";
import { casesAt, childOf } from "../shared/junit-xml.ts";
import { linesLike, logOf, noneLoaded } from "../shared/unbuilt.ts";
import script from "./run.sh?raw";

const Listing = z.object({ tests: z.array(z.object({ name: z.string(), command: z.array(z.string()).default([]) })) });
const Target = z.object({ nameOnDisk: z.string(), sources: z.array(z.object({ path: z.string() })) });

const SOURCE = /\.(c|cc|cpp|cxx|cu|f90|mm?)$/i;
const FAULT = /Assertion .* failed|\bFAIL|\[fail|: (Failure|error|ERROR)\b/;
const HELPER = /(^|[/_-])(main|utils?|helpers?|common|unity|doctest|catch\w*|gtest-all|gmock\w*)\.\w+$/;

/** Such as xmltest.cpp, and not latest.c. */
const JOINED_NAMES = "**/*(?<!la|con|at|pro|de|fas|shor|grea|sof|ligh)test{,s}.{c,cc,cpp,cxx}";
const hasJoinedName = picomatch(JOINED_NAMES);

const isTest = (path: string): boolean => hasTestName(path) || isTestSupport(path) || hasJoinedName(path);

/** Of one program's files, those that a test is named after, as `join_simple` is after join_test.c. Else all of them. */
export function namesakes(name: string, files: string[]): string[] {
  const words = (text: string): string =>
    `_${text.toLowerCase().replace(/[^a-z\d]+/g, "_")}_`.replace(/_tests?(?=_)/g, "");
  const named = files.filter(
    (path) => words(posix.parse(path).name) !== "_" && words(name).startsWith(words(posix.parse(path).name)),
  );
  return named.length > 0 ? named : files;
}

/** The test files behind a test: those that declare it, or else all from which its program is built or which it is given. */
async function locator({
  report,
  root,
  tracked,
}: RunOutput): Promise<(name: string) => Promise<{ files: string[]; broad?: true }>> {
  const listing = parseJson(Listing, await readUntrusted(`${report}.tests`));
  const commands = new Map(listing?.tests.map(({ name, command }) => [name, command]));
  const [home = root, ...lines] = ((await readUntrusted(`${report}.targets`)) ?? "").split("\n");
  const targets = lines.flatMap((line) => parseJson(Target, line) ?? []);
  const sources = new Map(targets.map((one) => [one.nameOnDisk, one.sources.map(({ path }) => resolve(home, path))]));
  const own = new Set(tracked.filter(isTest).map((path) => join(root, path)));
  const texts = new Map<string, string>();
  return async (name) => {
    const words = (commands.get(name) ?? []).map((word) => word.replace(/^-D\w+=/, ""));
    const built = words.flatMap((word) => sources.get(posix.basename(word)) ?? []).filter((path) => SOURCE.test(path));
    const all = [...new Set([...built, ...words])].filter((path) => own.has(path));
    const files = all.some((path) => !HELPER.test(path)) ? all.filter((path) => !HELPER.test(path)) : all;
    for (const path of files) if (!texts.has(path)) texts.set(path, (await readUntrusted(path)) ?? "");
    // As GoogleTest writes it, and as Catch2 and doctest do.
    const [, group, test] = /(\w+)(?:\/\d+)?\.(\w+)/.exec(name) ?? [];
    const declaration = group ? new RegExp(`\\(\\s*${group},\\s*${test}\\s*\\)`) : undefined;
    const declaring = files.filter(
      (path) => declaration?.test(`${texts.get(path)}`) || texts.get(path)?.includes(`("${name}"`),
    );
    return declaring.length > 0 ? { files: declaring } : { files: namesakes(name, files), broad: true };
  };
}

async function read(output: RunOutput): Promise<Report | Unread> {
  const { report, root } = output;
  const log = await logOf(output);
  const unbuilt = await readUntrusted(`${report}.unbuilt`);
  if (unbuilt !== null) {
    const message =
      linesLike(log, /\berror\b|undefined reference|^CMake Error|^ {2}(Cannot|Could not)/i) || log.slice(-1500);
    return noneLoaded(
      output,
      (path) => SOURCE.test(path) && isTest(path),
      message,
      relative(root, unbuilt.trim() || root) || ".",
    );
  }
  const cases = await casesAt(report);
  if (!cases) return { trouble: `CTest left no report, which takes CMake 3.21 or later. ${log.slice(-300)}`.trim() };
  const locate = await locator(output);
  // A failed `assert` aborts, and is no crash.
  const crashes = log.matchAll(/Test +#\d+: (.*?) \.* *\*\*\*(Exception: (?!Child aborted)\w+|Timeout|Not Run)/g);
  const crashed = new Map([...crashes].map(([, name, how]) => [name, how]));
  const entries: Report = [];
  for (const [test] of cases) {
    const { name = "", status } = test.attributes;
    const reason = childOf(test, /^skipped$/)?.attributes.message ?? "";
    const hasFailed = status === "fail" || (status === "notrun" && !reason.startsWith("SKIP_"));
    const printed = childOf(test, /^system-out$/)?.text.trim() ?? "";
    const parts = [crashed.get(name), reason, linesLike(printed, FAULT), printed.slice(-2000)];
    const message = [...new Set(parts)].filter(Boolean).join("\n") || "It failed, and printed nothing.";
    const result = hasFailed
      ? { status: "failed" as const, message, crashed: crashed.has(name) }
      : { status: status === "run" ? ("passed" as const) : ("skipped" as const) };
    const { files, ...reach } = await locate(name);
    for (const file of files.length > 0 ? files : [join(root, "ctest.xml")])
      entries.push({ file, errors: [], tests: [{ names: [name], ...result, ...reach }] });
  }
  return entries;
}

export const ctest: Runner = {
  name: "CTest",
  assets: { "dg_ctest.sh": script },

  find: (words) => (words.includes("--version") ? -1 : words.findIndex((word) => /(^|\/)ctest$/.test(word))),

  command(words, { assets, files, exact, tests = [] }) {
    const own = withoutFlags(
      words,
      /^(-Q|-V+|--(quiet|(extra-)?verbose|progress|stop-on-failure))$/,
      /^--output-junit$/,
    );
    const names = tests.map(({ id, file }) => id.slice(`${file} > `.length));
    const isPlain = names.length > 0 && names.length <= MOST_FILES && names.every((name) => /^[\w ./:-]+$/.test(name));
    const [config = ""] = valuesOf(words, /^(-C|--build-config)$/);
    const only = isPlain ? ["-R", quote(`^(${names.join("|")})$`)] : [];
    const wanted = exact && files && files.length <= MOST_FILES ? files.join("\n") : "";
    return [
      "env",
      `DG_CONFIG=${quote(config)}`,
      `DG_FILES=${quote(wanted)}`,
      "bash",
      quote(`${assets}/dg_ctest.sh`),
      ...own,
      ...only,
    ];
  },

  read,

  settings: () => ["**/CTest{Config,Custom}.cmake{,.in}"],

  patterns: () => [JOINED_NAMES],
};
