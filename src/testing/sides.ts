import { posix } from "node:path";
import { LANGUAGES } from "../syntax/languages/index.ts";

// What a path's name alone says about its side.

const SUPPORT = [
  /(^|\/)(_?tests?|_?test[-_]?(data|suites?|cases|files)|unittests|_fixtures|__(tests?|mocks|snapshots|fixtures)__)\/|\.snap(shot)?$/,
  // `spec`, `fixtures` and `ab-tests` deeper down are as often source.
  /^(spec|e2e|fixtures|x?t|[^/]+[-_]tests)\//,
  /(^|\/)t\/(lib\/|.*\.t$)/,
  /(^|\/)(conftest\.py|tests?\.rs|setupTests\.\w+|(jest|vitest)\.setup\.\w+)$/,
  /(^|\/)test[-_]?(utils?|helpers?|support|setup|fixtures?)(\/|\.\w+$)/i,
];
const DOCS =
  /\.(md|mdx|markdown|rst|adoc|asciidoc|rdoc|pod|org|textile)$|(^|\/)((mit-)?licen[cs]e(-\w+)?|copying|changelog|release-notes|changes|history|news|readme|notice|authors|contributors)(\.txt)?$/i;
const DOCS_FOLDER = /^docs?\/(?!.*\.[cm]?[jt]sx?$)/;

/** Deeper down, a `test.js` is as often a program's `test` command. */
const LONE_TEST = /^(tests?|spec)\.([cm]?[jt]sx?|(ba)?sh|py|rb|php|pl|lua|c|cc|cpp)$/;
/** The same for one of several, such as `test-node.js`. */
const TOP_TEST = /^tests?[-_](?!util|helper|support|set-?up|fixture|data|run|all|conf|env|server)[\w-]+\.[cm]?[jt]s$/;
const PACKAGE_SIGNS = [
  "package.json",
  "deno.json",
  "pyproject.toml",
  "setup.py",
  "composer.json",
  "Gemfile",
  "Makefile",
];

export function hasTestName(path: string): boolean {
  return (
    LONE_TEST.test(path) ||
    TOP_TEST.test(path) ||
    /\.bats$|_test\.([cm]?[jt]sx?|sh)$/.test(path) ||
    LANGUAGES.some(({ testFiles }) => testFiles.test(path))
  );
}

export function isTestSupport(path: string): boolean {
  return SUPPORT.some((pattern) => pattern.test(path));
}

/** Whether a file of this tree is on the tests' side by its name and place. */
export function isTestIn(files: ReadonlyMap<string, unknown>, path: string): boolean {
  const isBesidePackage = (): boolean => PACKAGE_SIGNS.some((name) => files.has(`${posix.dirname(path)}/${name}`));
  return hasTestName(path) || isTestSupport(path) || (LONE_TEST.test(posix.basename(path)) && isBesidePackage());
}

/** Whether a file shows, by its name, that the repository has tests. */
export function isSignOfTests(path: string): boolean {
  return !path.startsWith(".github/") && (hasTestName(path) || isTestSupport(path));
}

export function isDocs(path: string): boolean {
  return DOCS.test(path) || DOCS_FOLDER.test(path);
}
