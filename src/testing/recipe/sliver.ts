import { posix } from "node:path";
import { groupedBy } from "../../domain/lists.ts";
import { languageOf } from "../../syntax/languages/index.ts";
import { count } from "../../text/wording.ts";
import { MANIFESTS } from "../ecosystems/index.ts";
import { hasTestName, isTestSupport } from "../sides.ts";
import { isAside } from "../view.ts";

/** Languages with no grammar here, and which compile to no other that has one. */
const OTHER_CODE = /\.(exs?|erl|swift|scala|hs|dart|lua|ml|clj|jl|zig|nim|cr|fs|r|pm|pl|m|groovy)$/i;
const TEST_NAME = /([_.-](tests?|spec)|[a-z](Tests?|Spec|Suite))\.\w+$|(^|\/)test[_-][^/]+$/;
/** Tests that a repository seldom runs with the rest, and data that looks like code. */
const APART =
  /(^|[/._-])(e2e|cypress|playwright|integration|acceptance|browser|smoke|perf|stories|fixtures?|testdata|deps|extern(al)?|generated|assets|static|public|dist)([/._-])|\.(d|min)\.\w+$/i;
/** What serves the work on a repository is in any language, and seldom has tests. */
const TOOLING = /^(utils?|tools?|scripts?|contrib|hack|misc)\//;
const LISTS_FILES = /readdir|\bglob|require-?(dir|all)|\bDir\[|\bdiscover\(/i;
const LEAST_SHARE = 0.2;

/** What a run leaves out: `tests` that exist, or `source` in a language of which nothing is tested. */
export interface Sliver {
  of: "tests" | "source";
  missed: string[];
  total: number;
}

export function kindOf(path: string): unknown {
  return languageOf(path) ?? OTHER_CODE.exec(path)?.[1]?.replace(/^(ex|p)[slm]$/, "$1");
}

/** Code that is the repository's own. */
export const isOwnCode = (path: string): boolean => Boolean(kindOf(path)) && !isAside(path) && !APART.test(path);

export const isOwnTest = (path: string): boolean => isOwnCode(path) && (hasTestName(path) || TEST_NAME.test(path));

/** Whether a test file may be an entry that loads some of the `others`. */
export function loadsOthers(text: string, others: string[]): boolean {
  const imports = text.match(/^.*\b(require\w*|import|from|load|include)\b.*$/gm)?.join("\n") ?? "";
  return LISTS_FILES.test(text) || others.some((path) => imports.includes(posix.parse(path).name));
}

/**
 * `ran` are tracked files. Unless that list `isExact`, a test file counts as run if one of its language and package did.
 * A sliver is less than `share`.
 */
export function sliverOf(paths: string[], ran: string[], isExact = false, share = LEAST_SHARE): Sliver | undefined {
  if (!ran.some(kindOf)) return undefined;
  const packages = new Set(paths.filter((path) => MANIFESTS.includes(posix.basename(path))).map(posix.dirname));
  const packageOf = (path: string): string => {
    const dir = posix.dirname(path);
    return dir === "." || packages.has(dir) ? dir : packageOf(dir);
  };
  const reached = new Map([...groupedBy(ran, kindOf)].map(([kind, files]) => [kind, new Set(files.map(packageOf))]));
  const code = paths.filter(isOwnCode);
  const tests = code.filter(isOwnTest);
  const source = code.filter((path) => isOwnTest(path) || !(TOOLING.test(path) || isTestSupport(path)));
  const named = new Set(ran);
  const hasRun = (path: string): unknown =>
    isExact ? named.has(path) : reached.get(kindOf(path))?.has(packageOf(path));
  // Tests need not be named as such.
  const unnamed = isExact ? ran.filter((path) => !isOwnTest(path)).length : 0;
  const slivers: Sliver[] = [
    { of: "tests", total: tests.length + unnamed, missed: tests.filter((path) => !hasRun(path)) },
    { of: "source", total: source.length, missed: source.filter((path) => !reached.has(kindOf(path))) },
  ];
  return slivers.find(({ missed, total }) => missed.length > 2 && missed.length > total * (1 - share));
}

export function describeSliver({ of, missed, total }: Sliver): string {
  const what =
    of === "tests"
      ? `It runs none of ${missed.length} of the ${count(total, "test file")}`
      : `No test is in the language of ${missed.length} of the ${count(total, "file")} of code`;
  return `That tests only a sliver of the repository. ${what}, such as ${missed[0]}.`;
}
