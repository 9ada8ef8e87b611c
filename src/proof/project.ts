import picomatch from "picomatch";
import { Problem } from "../domain/problem.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import type { Side } from "./lab.ts";
import { type Manifest, parseManifest, scriptsOf } from "./manifest.ts";
import { nodeTest } from "./runners/node-test.ts";
import type { Runner } from "./runners/runner.ts";
import { vitest } from "./runners/vitest.ts";
import { expand, type Step } from "./script.ts";

const RUNNERS = [vitest, nodeTest];

/** A command of the test script. `call` is set when it starts a test runner. */
export interface SuiteStep {
  text: string;
  call?: { runner: Runner; prefix: string[]; words: string[] };
}

function callOf({ words }: Step): SuiteStep["call"] {
  if (words[0] === "echo") return undefined;
  for (const runner of RUNNERS) {
    const at = runner.find(words);
    if (at >= 0) return { runner, prefix: words.slice(0, at), words: words.slice(at) };
  }
  return undefined;
}

const SET_COMMAND = `set commands.test in ${SETTINGS_PATH}`;

/** The root manifest. A project that names its own test command needs none. */
export function rootManifest(text: string | null, ownCommand: boolean): Manifest {
  if (text === null && ownCommand) return {};
  if (text === null) {
    const fix = `Add a package.json with a test script, or ${SET_COMMAND}.`;
    throw new Problem("tests", "There is no package.json at the top of the repository.", fix);
  }
  const manifest = parseManifest(text);
  if (!manifest) throw new Problem("tests", "package.json is not a valid JSON object.", "Correct package.json.");
  if (!ownCommand && !scriptsOf(manifest).test?.trim()) {
    const fix = `Add one, such as "node --test", or ${SET_COMMAND}.`;
    throw new Problem("tests", "package.json has no test script.", fix);
  }
  return manifest;
}

export function detectSuite(manifest: Manifest, command: string): SuiteStep[] {
  const scripts = scriptsOf(manifest);
  const steps = expand(command, scripts, (step) => callOf(step) !== undefined);
  const suite = steps.map((step) => ({ text: step.text, call: callOf(step) }));
  if (suite.some((step) => step.call)) return suite;
  const shown = /^\w+ test$/.test(command) ? (scripts.test ?? command) : command;
  throw new Problem(
    "tests",
    `The test command "${shown}" starts no runner that Dev-Genius knows.`,
    `Have it run "node --test" or "vitest", or ${SET_COMMAND} to a command that does.`,
  );
}

export function callsOf(suite: SuiteStep[]): NonNullable<SuiteStep["call"]>[] {
  return suite.flatMap((step) => step.call ?? []);
}

const TEST_NAME = /\.(test|spec)(-d)?\.[cm]?[jt]sx?$/;
// `spec` and `fixtures` deeper down are as often source.
const TEST_SUPPORT = /(^|\/)(tests?|__(tests?|mocks|snapshots|fixtures)__)\/|^(spec|e2e|fixtures)\/|\.snap(shot)?$/;
const DOCS = /\.(md|markdown|rst|adoc)$|(^|\/)(licen[cs]e|changelog|readme|notice|authors)(\.txt)?$/i;
const DOCS_FOLDER = /^docs?\/(?!.*\.[cm]?[jt]sx?$)/;

export function hasTestName(path: string): boolean {
  return TEST_NAME.test(path);
}

function matcher(globs: string[]): (path: string) => boolean {
  const matches = picomatch(globs.filter(Boolean), { dot: true });
  return (path) => matches(path);
}

export function settingsMatcher(suite: SuiteStep[]): (path: string) => boolean {
  const globs = callsOf(suite).flatMap(({ runner, words }) => runner.settings(words));
  const named = matcher(globs.filter((glob) => !glob.includes("*")));
  const conventional = matcher(globs);
  // A settings file among the fixtures belongs to a test.
  return (path) => named(path) || (conventional(path) && !TEST_SUPPORT.test(path));
}

/** `settings` is the text of the runner's settings files. package.json is source, with a harness part of its own. */
export function detectSides(suite: SuiteStep[], settings: string[]): (path: string) => Side {
  const isSettings = settingsMatcher(suite);
  const isDiscovered = matcher(callsOf(suite).flatMap(({ runner, words }) => runner.patterns(words, settings)));
  return (path) => {
    if (path === SETTINGS_PATH || isSettings(path)) return "harness";
    if (hasTestName(path) || TEST_SUPPORT.test(path) || isDiscovered(path)) return "tests";
    return DOCS.test(path) || DOCS_FOLDER.test(path) ? "docs" : "source";
  };
}
