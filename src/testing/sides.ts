import { LANGUAGES } from "../syntax/languages/index.ts";

// What a path's name alone says about its side.

const SUPPORT = [
  /(^|\/)(tests?|testdata|__(tests?|mocks|snapshots|fixtures)__)\/|\.snap(shot)?$/,
  // `spec` and `fixtures` deeper down are as often source.
  /^(spec|e2e|fixtures)\//,
  /(^|\/)(conftest\.py|tests?\.rs|setupTests\.\w+|(jest|vitest)\.setup\.\w+)$/,
  /(^|\/)test[-_]?(utils?|helpers?|support|setup|fixtures?)(\/|\.\w+$)/i,
];
const DOCS =
  /\.(md|mdx|markdown|rst|adoc)$|(^|\/)(licen[cs]e|changelog|release-notes|changes|history|readme|notice|authors|contributors)(\.txt)?$/i;
const DOCS_FOLDER = /^docs?\/(?!.*\.[cm]?[jt]sx?$)/;

export function hasTestName(path: string): boolean {
  return LANGUAGES.some(({ testFiles }) => testFiles.test(path));
}

export function isTestSupport(path: string): boolean {
  return SUPPORT.some((pattern) => pattern.test(path));
}

/** Whether a file shows, by its name, that the repository has tests. */
export function isSignOfTests(path: string): boolean {
  return !path.startsWith(".github/") && (hasTestName(path) || isTestSupport(path));
}

export function isDocs(path: string): boolean {
  return DOCS.test(path) || DOCS_FOLDER.test(path);
}
