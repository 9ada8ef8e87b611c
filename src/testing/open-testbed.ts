import { mkdir, mkdtemp, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { unlessProblem } from "../domain/errors/problem.ts";
import type { Dependency } from "../domain/outputs/plan.ts";
import { oneAtATime } from "../domain/promises.ts";
import { digest } from "../syntax/canonical.ts";
import { type Clone, cloneOf } from "../workspace/git/clone/clone.ts";
import type { Shell, ShellResult } from "../workspace/sandbox/shell.ts";
import { takeFolder } from "../workspace/take-folder.ts";
import { CleanCheckout } from "./clean-checkout.ts";
import { knownFile, REGISTRIES } from "./ecosystems/index.ts";
import {
  addPackages,
  askRegistry,
  blankToken,
  closeNetwork,
  type Install,
  type InstallOptions,
  planInstall,
} from "./install/installer.ts";
import { type InstallCache, setUp } from "./install/saved.ts";
import { installChanges, installTree } from "./install/trees.ts";
import { asStep, type Detected, environmentOf, reachOf } from "./recipe/detect.ts";
import { callsOf, type SuiteStep } from "./recipe/steps.ts";
import { type RunStore, recall, record, type Slot } from "./recorded-runs.ts";
import { inSubshell } from "./script.ts";
import { withServices } from "./services/with-services.ts";
import { hasHung, isLinter, runSuite, type Selection, type Sightings } from "./suite.ts";
import type { CommandOptions, Rewritten, Settle, Side, Testbed, TestResult, TestRun, WorkingCopy } from "./testbed.ts";
import { detectOn, pathsOf, type TreeOptions, withHarness } from "./tree-under-test.ts";
/** Set-up runs on the source of `base`, and the harness comes from there. */ import {
  stepsFor,
  withUnlisted,
} from "./unlisted.ts";
import { createWorkingCopy, withoutLitter } from "./working-copy.ts";

export interface TestbedOptions extends Omit<InstallOptions, "setup" | "environment">, TreeOptions {
  /** Dependencies come from here. */
  head: string;
  /** The commit whose history checkouts have, where that is not `base`, and its branch. */
  from?: { sha: string; branch?: string };
  /** The variables that the settings give, which no recipe overrides. */
  ownVariables?: string[];
  /** Set-ups that testbeds of one base share, by what they install. */
  installs?: Map<string, Promise<CleanCheckout>>;
  /** The judged runs of testbeds that have the same set-up. */
  runs?: Map<string, Promise<TestRun>>;
  /** Opens a shell for questions to a registry, where `shell` may no longer use the network. */
  registryShell?: () => Promise<Shell>;
  /** How long the tests may go without a result, given how long the whole suite has taken, if that is known. */
  patience?: (suiteSeconds: number | undefined) => number;
  /** These count as an agent's work, though they may be named like what tools leave behind. */
  plannedFiles?: string[];
  /** Keeps whole runs for other testbeds and jobs. */
  recorded?: RunStore;
  /** The same for what set-up leaves. */
  cache?: InstallCache;
}

const OWN_COVERAGE = /\b(c8|nyc|coverage|collectCoverage)\b|--cov\b|\s-cover/;

export async function openTestbed(options: TestbedOptions): Promise<Testbed> {
  const detected = await detectOn(options, options.head);
  await mkdir(options.scratch, { recursive: true });
  const scratch = await realpath(await mkdtemp(join(options.scratch, "testbed-")));
  await mkdir(join(scratch, "cache"));
  const { recipe } = detected;
  const environment = environmentOf(detected, options.ownVariables);
  const shell = withServices(recipe, { ...options, scratch });
  const o = { ...options, shell, scratch, setup: recipe.setup, environment };
  const tree = await installTree(o.repository, detected, o.base, o.head);
  return new JobTestbed(o, detected, await planInstall(o, detected.projects, tree));
}

/** The runs that a limit of their own ended, which say nothing to a caller who sets none. */
const cutShort = new WeakSet<Promise<TestRun>>();

class JobTestbed implements Testbed {
  private clean?: Promise<CleanCheckout>;
  /** There is one checkout, so callers take turns. */
  private readonly inTurn = oneAtATime();
  private readonly runs: Map<string, Promise<TestRun>>;
  isGuest?: (path: string) => boolean;
  private readonly sightings: Sightings = new Map();
  private suiteSeconds?: number;
  private recipeKey?: Promise<string>;

  constructor(
    private readonly o: TestbedOptions & InstallOptions,
    private readonly detected: Detected,
    private plan: Install,
  ) {
    this.runs = o.runs ?? new Map();
  }

  get project(): Testbed["project"] {
    const runners = new Set(callsOf(this.detected.suite).map(({ runner }) => runner.name));
    return { runner: [...runners].join(" and "), setup: this.plan.command, test: this.detected.test };
  }

  get reach(): Testbed["reach"] {
    return reachOf(this.detected);
  }

  get shell(): Shell {
    return this.o.shell;
  }

  async detours(): Promise<string[]> {
    return (this.clean && (await unlessProblem(this.clean))?.detours) ?? [];
  }

  get missingParts(): string[] {
    return [...(this.clone?.missing ?? [])];
  }

  private get clone(): Clone | undefined {
    return cloneOf(this.o.repository, this.o.from ?? { sha: this.o.base });
  }

  get recipe(): Testbed["recipe"] {
    return { ...this.detected.recipe, installs: this.plan.installs };
  }

  async effect(): Promise<string> {
    const builds = this.builds(await this.inTurn(() => this.ready()));
    const { suite, recipe } = this.detected;
    const steps = [...builds, ...suite].map(({ text, dir, call }) => [
      dir,
      call ? [call.runner.name, call.prefix, call.words] : text,
    ]);
    return digest(
      JSON.stringify([steps, this.o.environment, this.plan.command, recipe.services, this.o.shell.sandboxed]),
    );
  }

  readonly sideOf = (path: string): Side => this.detected.sideOf(path);

  async runTests(
    treeish: string,
    files?: string[],
    attempt = 1,
    withLinters = !files,
    seconds?: number,
  ): Promise<TestRun> {
    const tree = await withHarness(this.o, this, treeish);
    const withoutLinters = !withLinters && this.detected.suite.some(isLinter);
    const key = JSON.stringify([tree, files && [...new Set(files)].sort(), attempt, withoutLinters]);
    const some = (files?: string[]): Promise<TestRun> => this.judge(tree, { files, withoutLinters, seconds });
    const known = this.runs.get(key);
    if (known && !seconds && cutShort.has(known)) this.runs.delete(key);
    const whole = async (): Promise<TestRun> => {
      const slot = await this.slotFor(treeish, tree);
      const earlier = slot && (await recall(slot, some));
      if (earlier) return earlier;
      const fresh = await some();
      if (slot) await record(slot, fresh);
      return fresh;
    };
    const run = this.runs.get(key) ?? (!files && attempt === 1 && !withoutLinters ? whole() : some(files));
    this.runs.set(key, run);
    const result = await run;
    if (seconds && hasHung(result)) cutShort.add(run);
    if (!files && !result.trouble) this.suiteSeconds ??= result.seconds;
    return result;
  }

  async probe(treeish: string, tests: TestResult[], options: Parameters<Testbed["probe"]>[2] = {}): Promise<TestRun> {
    const tree = await withHarness(this.o, this, treeish);
    const files = [...new Set(tests.map(({ file }) => file))];
    return this.judge(tree, { files, tests, withoutLinters: true, ...options });
  }

  async measure(
    treeish: string,
    cover: string[],
    holds: (run: TestRun) => boolean,
    settle: Settle = async (run) => run,
  ): Promise<TestRun> {
    const tree = await withHarness(this.o, this, treeish);
    const watch = (files?: string[]): Promise<TestRun> => this.judge(tree, { files, cover });
    // Our measuring would replace the script's own, whose thresholds must still be met.
    const measuresItself = this.detected.suite.some(({ text }) => OWN_COVERAGE.test(text));
    const slot = measuresItself ? undefined : await this.slotFor(treeish, tree, cover);
    const earlier = slot && (await recall(slot, (files) => this.judge(tree, { files })));
    if (earlier && holds(earlier)) return earlier;
    const first = measuresItself ? undefined : await watch();
    if (first && !first.displaced && holds(first)) {
      if (slot) await record(slot, first);
      return first;
    }
    const plain = await settle(await this.runTests(treeish), ...(first ? [first] : []));
    if (!holds(plain)) return plain;
    const passed = ({ tests }: TestRun): number => tests.filter(({ status }) => status === "passed").length;
    const measured =
      first && passed(first) >= passed(plain) ? first : await watch([...new Set(plain.tests.map(({ file }) => file))]);
    return { ...plain, executed: passed(measured) >= passed(plain) ? measured.executed : undefined };
  }

  async askRegistry(files: Record<string, string>, command: string): Promise<string> {
    const all = { ...files };
    for (const { settings } of REGISTRIES) all[settings] = (await this.o.repository.read(this.o.base, settings)) ?? "";
    return askRegistry({ ...this.o, shell: (await this.o.registryShell?.()) ?? this.o.shell }, all, command);
  }

  async runCommand(treeish: string, command: string, options: CommandOptions = {}): Promise<ShellResult> {
    return this.inClean(await withHarness(this.o, this, treeish), (clean) => this.execute(clean, command, options));
  }

  async rewrite(treeish: string, command: string, options: CommandOptions = {}): Promise<Rewritten> {
    const tree = await withHarness(this.o, this, treeish);
    return this.inClean(tree, async (clean) => {
      const result = await this.execute(clean, command, options);
      const written = (await unlessProblem(clean.snapshot())) ?? tree;
      if (written === tree) return { ...result, changes: [] };
      const stored = await withoutLitter(this.o, tree, written);
      return { ...result, changes: await this.o.repository.changes(tree, stored.tree) };
    });
  }

  private execute(clean: CleanCheckout, command: string, options: CommandOptions): Promise<ShellResult> {
    const { ownBuild = command, withoutBuilds, seconds = this.o.seconds, ...view } = options;
    const builds = this.builds(clean)
      .filter(({ text }) => !withoutBuilds && text !== ownBuild)
      .map(({ dir, text }) => inSubshell(dir, text));
    const script = [...this.o.environment, ...builds, command].join("\n");
    const env = { ...blankToken(this.o.registryToken), CI: "true" };
    return this.o.shell.run(script, { ...view, root: clean.root, seconds: Math.min(seconds, this.o.seconds), env });
  }

  async openWorkingCopy(treeish: string): Promise<WorkingCopy> {
    const clean = await this.inTurn(() => this.ready());
    closeNetwork(this.o.shell);
    const root = await mkdtemp(join(this.o.scratch, "working-copy-"));
    const test = (tree: string, files?: string[]): Promise<TestRun> => this.test(clean, root, tree, { files });
    const workingCopy = await createWorkingCopy(this.o, treeish, root, clean, test);
    // Each command finds the services fresh, so what fills them for the tests runs before it too.
    const { services, prepare } = this.detected.recipe;
    const filling = prepare
      .filter(({ isBuild }) => services.length > 0 && !isBuild)
      .map(({ dir, text }) => `${inSubshell(dir, asStep(text))} >/dev/null 2>&1`);
    return { ...workingCopy, prelude: [...this.o.environment, ...filling] };
  }

  async addDependencies(treeish: string, dependencies: Dependency[]): Promise<string> {
    const { repository, base } = this.o;
    if (dependencies.length === 0) return repository.treeOf(treeish);
    const planFor = async (head: string): Promise<Install> =>
      planInstall(this.o, this.detected.projects, await installTree(repository, this, base, head));
    return this.inTurn(async () => {
      this.o.onProgress?.(`Adding ${dependencies.map(({ name }) => name).join(", ")}`);
      const tree = await addPackages(this.o, await planFor(treeish), treeish, dependencies);
      this.plan = await planFor(tree);
      this.clean = undefined;
      this.recipeKey = undefined;
      this.runs.clear();
      await this.ready();
      return tree;
    });
  }

  installChanges(from: string, to: string): Promise<string[]> {
    return installChanges(this.o.repository, this, from, to);
  }

  private async ready(): Promise<CleanCheckout> {
    await this.o.shell.ready?.();
    const { repository, scratch, installs, checkout, setup, environment } = this.o;
    const key = JSON.stringify([this.plan.tree, this.plan.command, checkout, setup.length > 0 && environment]);
    this.clean ??=
      installs?.get(key) ??
      takeFolder(dirname(scratch), `clean-${digest(key).slice(0, 6)}`).then(async (folder) => {
        const clean = new CleanCheckout(repository, folder, this.clone);
        await setUp(this.o, this.plan, clean, () => this.missingParts);
        return clean;
      });
    installs?.set(key, this.clean);
    return this.clean;
  }

  private inClean<T>(tree: string, work: (clean: CleanCheckout) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const clean = await this.ready();
      if (tree !== (await this.o.repository.treeOf(this.o.base))) closeNetwork(this.o.shell);
      await clean.load(tree);
      return work(clean);
    });
  }

  private judge(tree: string, selection: Selection): Promise<TestRun> {
    return this.inClean(tree, (clean) => this.test(clean, clean.root, tree, selection));
  }

  private async slotFor(treeish: string, tree: string, cover?: string[]): Promise<Slot | undefined> {
    const store = this.o.recorded;
    if (!store || (store.onlyBase && treeish !== this.o.base)) return undefined;
    this.recipeKey ??= this.keyOfRecipe();
    return { store, key: digest(tree, await this.recipeKey), sightings: this.sightings, cover };
  }

  /** The packages, the commands, the reporters and the toolchains. */
  private async keyOfRecipe(): Promise<string> {
    const { suite, env, projects } = this.detected;
    const script = [...this.o.environment, ...projects.map(({ ecosystem }) => ecosystem.version)].join("\n");
    const { output } = await this.inTurn(async () => {
      const { root } = await this.ready();
      return this.o.shell.run(script, { root, seconds: this.o.seconds, servicesOnDemand: true });
    });
    return digest(this.plan.tree, JSON.stringify([suite, env]), await this.effect(), output);
  }

  /** What set-up built came from the base, so it is made again from the tree being run. */
  private builds(clean: CleanCheckout): SuiteStep[] {
    const { build, rebuild } = this.detected;
    return clean.built.length > 0 ? [...build, ...rebuild] : build;
  }

  private async test(clean: CleanCheckout, root: string, tree: string, selection: Selection): Promise<TestRun> {
    const { shell, scratch, checkout, patience, approvedHarness } = this.o;
    const { suite, env } = approvedHarness?.some((path) => knownFile(path).parts)
      ? // A tree from before the first test script is run with that script.
        ((await unlessProblem(detectOn(this.o, tree))) ?? this.detected)
      : this.detected;
    const isJudged = root === clean.root;
    if (!selection.tests)
      this.o.onProgress?.(
        selection.files ? `Running the tests in ${selection.files.length} of the files` : "Running the tests",
      );
    const tracked = await pathsOf(this.o, tree);
    const options = {
      shell,
      scratch,
      root,
      ...selection,
      seconds: Math.min(selection.seconds ?? this.o.seconds, this.o.seconds),
      quietSeconds: patience?.(this.suiteSeconds),
      cache: isJudged ? join(scratch, "cache") : undefined,
      env: { ...blankToken(this.o.registryToken), ...env, ...(checkout && { DG_CHECKOUT: checkout }) },
      environment: this.o.environment,
      tracked,
      suite: [...this.builds(clean), ...suite],
      sightings: isJudged && suite === this.detected.suite ? this.sightings : new Map(),
      sideOf: this.sideOf,
    };
    const run = await runSuite(options);
    const { isGuest } = this;
    // If the script has found one guest, the others are its helpers.
    if (!isGuest || [...run.tests, ...run.unloaded].some(({ file }) => isGuest(file))) return run;
    const files = (selection.files ?? tracked).filter((path) => isGuest(path));
    const steps = stepsFor(files, suite, [...this.sightings.keys()]);
    if (steps.length === 0) return run;
    const own = await runSuite({ ...options, files, suite: [...this.builds(clean), ...steps], sightings: new Map() });
    return withUnlisted(run, own);
  }
}
