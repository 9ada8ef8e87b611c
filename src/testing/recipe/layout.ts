import { posix } from "node:path";
import { load } from "js-yaml";
import picomatch from "picomatch";
import { SETTINGS_PATHS } from "../../settings/schema.ts";
import { languageOf } from "../../syntax/languages/index.ts";
import { parse } from "../../syntax/parse.ts";
import { is, piecesOf } from "../../syntax/shapes.ts";
import { knownFile, scriptsIn } from "../ecosystems/index.ts";
import { TOOLS } from "../ecosystems/shared.ts";
import { RUNNERS } from "../runners/index.ts";
import { commandsIn, splitScript, unquote } from "../script.ts";
import { hasTestName, isDocs, isTestIn, isTestSupport } from "../sides.ts";
import type { Side } from "../testbed.ts";
import type { View } from "../view.ts";
import type { SuiteStep } from "./steps.ts";
import { INTERPRETER } from "./unknown.ts";

const ALWAYS_HARNESS = [
  ...SETTINGS_PATHS,
  ".github/workflows/dev-genius*",
  ".github/actions/dev-genius/**",
  "**/{.c8rc*,.nycrc*}",
  "node_modules/**",
  `**/${TOOLS}/**`,
];
const TOOLING = /(^|\/)\.?(scripts?|ci|tools|hack|github)\//;
const TEST_KEYS = /(^|\.)(test\.include|testMatch|spec|setupFiles(AfterEnv)?|globalSetup|require|files?)$/;
const HELPER_NAME = /(help|support|testing|assertions)[^/]*(\/[^/]+)?\.\w+$/i;
const ASSERTS =
  /["'](node:)?(assert(\/strict)?|test|vitest|chai|testing|@jest\/globals)["']|^\s*(assert |(import|from) (pytest|unittest))|\bexpect\(/m;

function matcher(globs: string[]): (path: string) => boolean {
  const matches = picomatch(globs.filter(Boolean), { dot: true });
  return (path) => matches(path);
}

/** The globs by which a settings file names tests and their set-up. */
async function namedBy(path: string, text: string): Promise<string[]> {
  const dir = posix.dirname(path);
  if (!/\.([cm]?[jt]s|jsonc?|ya?ml)$/.test(path)) {
    const patterns = /^python_files\s*=(.*)/m.exec(text)?.[1]?.match(/[\w*.-]+\.py/g) ?? [];
    return patterns.filter((glob) => glob !== "*.py").map((glob) => posix.join(dir, "**", glob));
  }
  const data = knownFile(path).parts?.runners(text);
  // Most manifests name none, and the parser is costly to load.
  if (data === null) return [];
  const json = data ?? (/\.ya?ml$/.test(path) ? JSON.stringify(load(text)) : text);
  const file = await (languageOf(path) ? parse(path, text) : parse("settings.js", `(${json})`));
  return (file?.root.find(is.string) ?? []).flatMap((node) => {
    const keys: string[] = [];
    for (let pair = node.above(is.pair); pair; pair = pair.above(is.pair))
      keys.unshift(unquote(`${pair.parts[0]?.text}`));
    const glob = piecesOf(node).join("").replace("<rootDir>/", "");
    return node.field !== "key" && TEST_KEYS.test(keys.join(".")) && !glob.startsWith("!")
      ? [posix.join(dir, glob)]
      : [];
  });
}

/** The tracked programs that commands start, from any of these folders. */
function startedBy(commands: string[][], dirs: string[], view: View): string[] {
  return commands.flatMap((written) => {
    const words = written.map(unquote).filter((word) => !/^-|=|^(exec|env|time|source|\.)$/.test(word));
    const script = words[words.findIndex((word) => INTERPRETER.test(word)) + 1];
    return (words[0] === "make" ? ["Makefile"] : [words[0], script])
      .flatMap((word = "") => dirs.map((dir) => posix.join(dir, word.replace(/^.*[$`)][^/]*\//, ""))))
      .filter((path) => view.files.has(path) && !hasTestName(path));
  });
}

/** With what the shell scripts among them start in turn. That may be the code under test, which stays source. */
async function withCalled(programs: string[], dir: string, view: View): Promise<string[]> {
  const found = new Set(programs);
  const shellText = async (path: string): Promise<string> => {
    const text = /(^|\/)[^./]+$|\.(ba|z)?sh$/.test(path) && (await view.read((one) => one === path)).get(path);
    return text && (path.endsWith("sh") || /^#!.*sh\b/.test(text)) ? text : "";
  };
  const startsTests = (words: string[]): boolean =>
    RUNNERS.some((runner) => runner.find(words) >= 0) || words.some((word) => /^\W*(tests?|spec)\//.test(word));
  for (const path of found)
    for (const called of startedBy(commandsIn(await shellText(path)), [dir, posix.dirname(path)], view))
      if (TOOLING.test(called) || commandsIn(await shellText(called)).some(startsTests)) found.add(called);
  return [...found];
}

/** The project's own programs that the test command starts, such as a shell script or a Makefile. */
function programsOf({ text, dir, call }: SuiteStep, view: View): Promise<string[]> {
  const commands =
    call && (!call.runner.opaque || call.runner.split)
      ? [[...call.prefix, ...(call.runner.opaque ? call.words : [])].join(" ")]
      : [text, ...scriptsIn(view, dir, text).map((script) => script.text)];
  return withCalled(
    commands.flatMap(splitScript).flatMap(({ words }) => startedBy([words], [dir], view)),
    dir,
    view,
  );
}

/** Files outside the test folders that make assertions, and that no source mentions. */
async function strayHelpers(view: View, isTest: (path: string) => boolean): Promise<Set<string>> {
  const isSource = (path: string): boolean => languageOf(path) !== undefined && !isTest(path);
  const candidates = [...(await view.read((path) => isSource(path) && HELPER_NAME.test(path)))].filter(([, text]) =>
    ASSERTS.test(text),
  );
  if (candidates.length === 0) return new Set();
  const others = [...(await view.read((path) => isSource(path) || Boolean(knownFile(path).parts)))];
  const isUsed = (helper: string): boolean => {
    const name = languageOf(helper)?.hasPackages ? posix.basename(posix.dirname(helper)) : posix.parse(helper).name;
    return /^(index|__init__|\.)$/.test(name) || others.some(([path, text]) => path !== helper && text.includes(name));
  };
  return new Set(candidates.map(([path]) => path).filter((path) => !isUsed(path)));
}

/** Manifests are source, with a harness part of their own. */
export async function detectSides(suite: SuiteStep[], view: View): Promise<(path: string) => Side> {
  const globs = (kind: "settings" | "patterns"): string[] =>
    suite.flatMap(({ dir, call }) => call?.runner[kind]?.(call.words).map((glob) => posix.join(dir, glob)) ?? []);
  const named = matcher([
    ...globs("settings").filter((glob) => !glob.includes("*")),
    ...(await Promise.all(suite.map((step) => programsOf(step, view)))).flat(),
    ...suite.flatMap(({ files = [] }) => files),
  ]);
  const conventional = matcher([...globs("settings"), ...ALWAYS_HARNESS]);
  // A settings file among the fixtures belongs to a test.
  const isSettings = (path: string): boolean =>
    named(path) || (conventional(path) && (!isTestSupport(path) || /^tests?\/[^/]+$/.test(path)));
  const settings = await view.read((path) => isSettings(path) && !/^(\.github|node_modules)\//.test(path));
  const listed: string[][] = [];
  for (const [path, text] of [...settings, ...view.texts])
    if (!isTestSupport(path) && !path.includes("pnpm-")) listed.push(await namedBy(path, text));
  const isDiscovered = matcher([...globs("patterns"), ...listed.flat()]);
  const isTest = (path: string): boolean => isTestIn(view.files, path) || isDiscovered(path);
  const helpers = await strayHelpers(view, isTest);
  return (path) => {
    if (isSettings(path)) return "harness";
    if (isTest(path) || helpers.has(path)) return "tests";
    return isDocs(path) ? "docs" : "source";
  };
}
