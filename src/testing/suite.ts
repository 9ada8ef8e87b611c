import { existsSync } from "node:fs";
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { removeTree } from "../workspace/remove.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { readUntrusted } from "./files.ts";
import { callsOf, type SuiteStep } from "./recipe/steps.ts";
import { LINTER, ONLINE } from "./recipe/unknown.ts";
import {
  evidenceOf,
  isCrash,
  NO_TESTS,
  origins,
  parseJson,
  Report,
  resultsOf,
  troubleWith,
  unread,
  WHOLE_COMMAND,
  withoutColour,
} from "./report.ts";
import type { Call, RunOutput, Unread } from "./runners/runner.ts";
import { record } from "./runners/shared/executed.ts";
import { printedBy } from "./runners/shared/printed.ts";
import { type Planned, scriptFor } from "./suite-script.ts";
import type { Executed, Side, TestResult, TestRun } from "./testbed.ts";
import { isUnder } from "./view.ts";

/** For each test file, the steps that have run it, and under which path: a build may have moved it. */
export type Sightings = Map<string, Map<number, string>>;

export interface Selection {
  files?: string[];
  tests?: TestResult[];
  cover?: string[];
  seconds?: number;
  withoutLinters?: boolean;
}

interface SuiteOptions extends Selection {
  shell: Shell;
  scratch: string;
  /** A folder that lasts from one run to the next. */
  cache?: string;
  seconds: number;
  quietSeconds?: number;
  env: Record<string, string>;
  environment: string[];
  root: string;
  tracked: string[];
  suite: SuiteStep[];
  sightings: Sightings;
  sideOf(path: string): Side;
}

export const isLinter = ({ call, text }: SuiteStep): boolean => !call && LINTER.test(text);

/** The files for each of which a step is started. A wanted file that is none of them may be loaded by any. */
function filesOf({ call, dir }: SuiteStep, o: SuiteOptions): string[] | undefined {
  if (!call?.runner.split) return undefined;
  const within = (paths: string[]): string[] =>
    paths.filter((path) => isUnder(path, dir)).map((path) => relative(dir, path));
  const all = call.runner.split(call.words, within(o.tracked)) ?? undefined;
  if (!all || !o.files) return all;
  const hasStray = within(o.files.filter((file) => !o.sightings.has(file))).some((file) => !all.includes(file));
  const wanted = new Set(within(o.files));
  return hasStray ? all : all.filter((file) => wanted.has(file));
}

function plan(o: SuiteOptions, assets: string, coverage: string | undefined): Planned[] {
  const exact = o.files?.every((file) => o.sightings.has(file)) ?? false;
  const steps = o.suite.flatMap((step, index): Planned[] => {
    const own = exact ? o.files?.flatMap((file) => o.sightings.get(file)?.get(index) ?? []) : o.files;
    const each = filesOf(step, o);
    const isIdle = step.call
      ? (each ?? own)?.length === 0
      : ONLINE.test(step.text) || (o.withoutLinters && isLinter(step));
    // A package that the change adds is not in every tree.
    if (isIdle || (step.dir !== "." && !o.tracked.some((path) => isUnder(path, step.dir)))) return [];
    const files = own?.map((file) => join(o.root, file)) ?? null;
    const invocation = { assets, files, exact, isSplit: Boolean(each), tests: o.tests, coverage };
    return [{ ...step, index, each, invocation }];
  });
  // What follows the last runner judges the whole suite or the whole project.
  return o.files ? steps.slice(0, steps.findLastIndex((step) => step.call) + 1) : steps;
}

async function linesOf(path: string): Promise<string[]> {
  return ((await readUntrusted(path)) ?? "").split("\n").filter(Boolean);
}

const notInstalled = (program: string): Unread => ({
  trouble: `"${program}" is not installed.`,
  cause: "missing-runner",
});

/** As a shell or `env` says it, and as Bundler does. */
const NOT_FOUND =
  /^bundler: command not found: (\S+)|([^\s:'‘’]+)['’]?: ((command )?not found|No such file or directory)$/m;

/** The program that a shell could not start. A tracked one is the change's to add. */
async function missingProgram(
  { runner, words }: Call,
  text: string,
  output: RunOutput,
  printed: string,
): Promise<string | undefined> {
  if (output.exitCode !== 127) return undefined;
  const err = runner.captures ? (await printedBy(output)).err : printed;
  const [, gem, name = gem] = NOT_FOUND.exec(err) ?? [];
  if (!runner.captures) return name ?? words[0];
  // A test may also fail because a command that it tries is not there yet.
  const isOwn = `${text} ${words.join(" ")}`.split(/[\s();]+/).includes(`${name}`) || /^(sh|npm): /m.test(err);
  return isOwn ? name : undefined;
}

async function reportOf(call: Call, text: string, output: RunOutput, printed: string): Promise<Report | Unread> {
  const { runner } = call;
  const report = runner.read
    ? await runner.read(output)
    : (parseJson(Report, await readUntrusted(output.report)) ?? (await unread(output.report)));
  const missing = (runner.captures || !Array.isArray(report)) && (await missingProgram(call, text, output, printed));
  if (missing) return notInstalled(missing);
  return Array.isArray(report) ? withoutColour(report) : report;
}

/** How Node, c8, nyc, tap, jest, vitest and pytest-cov say that too little is covered. */
const BELOW_THRESHOLD =
  /coverage does not meet threshold|Coverage for \w+ \(.*\) does not meet|coverage threshold for \w+ \(.*\) not met|ERROR: incomplete \w+ coverage|Required test coverage of .* not reached/i;

async function collect(
  o: SuiteOptions,
  steps: Planned[],
  out: string,
  printed: string,
): Promise<Omit<TestRun, "output" | "seconds">> {
  const originOf = origins(o.tracked, (path) => o.sideOf(path) === "tests");
  const fileOf = (path: string): string => originOf(relative(o.root, resolve(o.root, path)));
  const isSource = (frame: string): boolean =>
    !/node_modules|^node:/.test(frame) && o.sideOf(fileOf(frame)) === "source";
  const [wanted, tracked] = [o.files && new Set(o.files), new Set(o.tracked)];
  const isWanted = (file: string): boolean => !wanted || wanted.has(file);
  const status = new Map((await linesOf(join(out, "status"))).map((line) => line.split(" ", 2) as [string, string]));
  const early = (await linesOf(join(out, "exits"))).map(fileOf).find(isWanted);
  let trouble = early ? `${early} ended its process with process.exit(0), so its results are incomplete.` : null;
  let cause: TestRun["cause"];
  const entries: Report = [];
  const failedSteps: string[] = [];
  const executed: Executed = new Map();
  const broad = new Set<string>();
  for (const { index, call, text, dir, invocation, each } of steps) {
    const exitCode = Number(status.get(`${index}`));
    // Around a loop, only a tool that measures coverage can fail.
    if ((!call || each) && exitCode !== 0) failedSteps.push(text);
    if (!call) continue;
    const { runner } = call;
    const cwd = join(o.root, dir);
    const testFiles = (): string[] =>
      o.tracked.filter((path) => isUnder(path, dir) && o.sideOf(path) === "tests").map((path) => join(o.root, path));
    const output = { report: join(out, `${index}.json`), root: o.root, cwd, tracked: o.tracked, testFiles, exitCode };
    const starts = each?.flatMap((file, count) => {
      const key = `${index}-${count}`;
      const own = { report: join(out, `${key}.json`), file: join(cwd, file), exitCode: Number(status.get(key)) };
      return status.has(key) ? { ...output, ...own } : [];
    });
    // A loop that never began lacks the tool around it.
    if (starts?.length === 0 && exitCode === 127 && !trouble)
      ({ trouble, cause } = notInstalled(`${call.prefix.find((word) => !word.includes("="))}`));
    for (const start of starts ?? [output]) {
      const report = await reportOf(call, text, start, printed);
      if (!Array.isArray(report)) {
        if (!trouble) ({ trouble, cause } = report);
        continue;
      }
      const odds = runner.lenient || (report.length === 0 && runner.read) ? null : troubleWith(report, start.exitCode);
      // The results stand, and the threshold is a check like a linter's.
      if (odds && start.exitCode !== 0 && BELOW_THRESHOLD.test(printed))
        failedSteps.push(`${text} (its coverage threshold)`);
      else trouble ??= odds;
      for (const entry of report) {
        const file = fileOf(entry.file);
        o.sightings.set(file, (o.sightings.get(file) ?? new Map()).set(index, relative(o.root, entry.file)));
        for (const test of entry.tests)
          if (test.status === "failed") test.crashed ??= isCrash(test.message ?? "", isSource);
        const isPlaceless =
          !tracked.has(file) && (runner.opaque || file.endsWith(".xml") || file.endsWith(WHOLE_COMMAND));
        if (each || isPlaceless) broad.add(file);
        if (isWanted(file) || broad.has(file)) entries.push({ ...entry, file });
      }
    }
    const paths = o.cover?.map((path) => join(o.root, path)) ?? [];
    const measured = invocation.coverage ? await runner.executed?.(invocation.coverage, paths, output) : undefined;
    for (const [path, lines] of measured ?? []) record(executed, relative(o.root, path), [...lines]);
  }
  const { tests, unloaded } = resultsOf(entries);
  for (const test of tests) if (broad.has(test.file)) test.broad = true;
  const evidence = evidenceOf(tests);
  if (tests.length + unloaded.length === 0 && !trouble) ({ trouble, cause } = NO_TESTS);
  const displaced = existsSync(join(out, "coverage", "displaced"));
  const measured = { ...(executed.size > 0 && { executed }), ...(displaced && { displaced }) };
  return { tests, unloaded, trouble, failedSteps, ...(cause && { cause }), ...(evidence && { evidence }), ...measured };
}

export function hasHung({ cause }: TestRun): boolean {
  return cause === "hang";
}

/** Runs the test script in a folder that is ready for it. */
export async function runSuite(o: SuiteOptions): Promise<TestRun> {
  const folder = await mkdtemp(join(o.scratch, "run-"));
  const [assets, out] = [join(folder, "assets"), join(folder, "out")];
  const steps = plan(o, assets, o.cover && join(out, "coverage"));
  const absolute = (paths: string[] | undefined): string[] | undefined => paths?.map((path) => join(o.root, path));
  const given = {
    "files.json": absolute(o.files) ?? null,
    "cover.json": absolute(o.cover) ?? [],
    "tests.json": o.tests?.map(({ id, file }) => id.slice(`${file} > `.length).replace(/ #\d+$/, "")) ?? null,
  };
  try {
    await Promise.all([mkdir(assets), mkdir(join(out, "coverage"), { recursive: true })]);
    for (const [name, value] of Object.entries(given)) await writeFile(join(out, name), JSON.stringify(value));
    for (const { runner } of callsOf(steps))
      for (const [name, text] of Object.entries(runner.assets ?? {})) {
        await mkdir(dirname(join(assets, name)), { recursive: true });
        await writeFile(join(assets, name), text);
      }
    for (const { index, each } of steps)
      if (each) await writeFile(join(assets, `${index}.files`), each.map((file) => `./${file}\n`).join(""));
    const started = performance.now();
    const { output, timedOut, exceeded } = await o.shell.run(scriptFor(steps, { ...o, out }), {
      root: o.root,
      seconds: o.seconds,
      // Under CI, vitest writes no snapshot and refuses `.only`.
      env: {
        ...o.env,
        CI: "true",
        npm_lifecycle_event: "test",
        // A script that installs would wait over a minute each time for a registry that it cannot reach.
        ...(o.shell.sandboxed && { npm_config_fetch_retries: "0" }),
        DG_RUN_FOLDER: out,
        DG_ROOT: o.root,
        DG_CACHE: o.cache ?? "",
      },
      readable: [assets],
      writable: [out, ...(o.cache ? [o.cache] : [])],
    });
    const run = { seconds: (performance.now() - started) / 1000, ...(await collect(o, steps, out, output)), output };
    if (existsSync(join(out, "stalled")))
      return {
        ...run,
        cause: "hang",
        trouble: `The tests did not finish: none reported for ${o.quietSeconds} seconds, so one seems to hang.`,
      };
    // Like a hang, this is what an endless loop does, and a repeat would end the same way.
    if (exceeded) return { ...run, cause: "hang", trouble: `The tests did not finish. ${exceeded}` };
    return timedOut ? { ...run, cause: "hang", trouble: `The tests did not finish within ${o.seconds} seconds.` } : run;
  } finally {
    removeTree(folder);
  }
}
