import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Shell } from "../workspace/shell.ts";
import { readUntrusted } from "./files.ts";
import type { TestRun } from "./lab.ts";
import { callsOf, type SuiteStep } from "./project.ts";
import { NO_TESTS, parseReport, type Report, resultsOf, troubleWith } from "./report.ts";
import { quote } from "./script.ts";

/** What a package manager does for a script. */
export const WITH_BINARIES = 'export PATH="$PWD/node_modules/.bin:$PATH"';

interface SuiteOptions {
  shell: Shell;
  scratch: string;
  seconds: number;
  env: Record<string, string>;
  root: string;
  suite: SuiteStep[];
  files?: string[];
  originOf(path: string): string;
}

function withoutCoverage(prefix: string[]): string[] {
  const at = prefix.findIndex((word) => /(^|\/)(c8|nyc)$/.test(word));
  return at < 0 ? prefix : prefix.slice(0, prefix[at - 1] === "npx" ? at - 1 : at);
}

/** Each step runs whatever came of the one before: a linter that dislikes a new test must not hide its result. */
function scriptFor(suite: SuiteStep[], assets: string, out: string, files: string[] | null): string {
  const lines = suite.map(({ text, call }, index) => {
    const record = `echo "${index} $?" >> ${quote(join(out, "status"))}`;
    if (!call) return `${text}\n${record}`;
    const report = join(out, `${index}.json`);
    // A part of the suite cannot meet a coverage threshold.
    const prefix = files ? withoutCoverage(call.prefix) : call.prefix;
    const words = call.runner.command(call.words, { assets, files });
    return `export DG_REPORT=${quote(report)}\n${[...prefix, ...words].join(" ")}\n${record}`;
  });
  // With NODE_TEST_CONTEXT inherited, `node --test` runs nothing and exits with 0.
  return ["unset NODE_TEST_CONTEXT UPDATE_SNAPSHOT", WITH_BINARIES, ...lines].join("\n");
}

async function linesOf(path: string): Promise<string[]> {
  return ((await readUntrusted(path)) ?? "").split("\n").filter(Boolean);
}

async function collect(o: SuiteOptions, suite: SuiteStep[], out: string): Promise<Omit<TestRun, "output">> {
  const fileOf = (path: string): string => o.originOf(relative(o.root, path));
  const wanted = o.files && new Set(o.files);
  const isWanted = (file: string): boolean => !wanted || wanted.has(file);
  const status = new Map((await linesOf(join(out, "status"))).map((line) => line.split(" ", 2) as [string, string]));
  const early = (await linesOf(join(out, "exits"))).map(fileOf).find(isWanted);
  let trouble = early ? `${early} ended its process with process.exit(0), so its results are incomplete.` : null;
  let entries: Report = [];
  const failedSteps: string[] = [];
  for (const [index, step] of suite.entries()) {
    const exitCode = Number(status.get(`${index}`));
    if (step.call) {
      const report = parseReport(await readUntrusted(join(out, `${index}.json`)));
      trouble ??= troubleWith(report, exitCode);
      entries = entries.concat(report ?? []);
    } else if (exitCode !== 0) failedSteps.push(step.text);
  }
  const named = entries.map((entry) => ({ ...entry, file: fileOf(entry.file) }));
  const { tests, unloaded } = resultsOf(named.filter(({ file }) => isWanted(file)));
  if (tests.length + unloaded.length === 0) trouble ??= NO_TESTS;
  return { tests, unloaded, trouble, failedSteps };
}

/** Runs the test script in a folder that is ready for it. */
export async function runSuite(o: SuiteOptions): Promise<TestRun> {
  const folder = await mkdtemp(join(o.scratch, "run-"));
  const [assets, out] = [join(folder, "assets"), join(folder, "out")];
  const files = o.files?.map((file) => join(o.root, file)) ?? null;
  // What follows the last runner judges the whole suite or the whole project.
  const suite = files ? o.suite.slice(0, o.suite.findLastIndex((step) => step.call) + 1) : o.suite;
  try {
    await Promise.all([mkdir(assets), mkdir(out)]);
    await writeFile(join(out, "files.json"), JSON.stringify(files));
    for (const { runner } of callsOf(suite))
      for (const [name, text] of Object.entries(runner.assets)) await writeFile(join(assets, name), text);
    const { output, timedOut } = await o.shell.run(scriptFor(suite, assets, out, files), {
      root: o.root,
      seconds: o.seconds,
      // Under CI, vitest writes no snapshot and refuses `.only`.
      env: { ...o.env, CI: "true", NO_COLOR: "1", npm_lifecycle_event: "test", DG_RUN_FOLDER: out },
      readable: [assets],
      writable: [out],
    });
    const run = { ...(await collect(o, suite, out)), output };
    return timedOut ? { ...run, trouble: `The tests did not finish within ${o.seconds} seconds.` } : run;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
