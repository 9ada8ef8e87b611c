import { mkdir, mkdtemp, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Dependency } from "../domain/plan.ts";
import type { Settings } from "../settings/schema.ts";
import { Checkout } from "../workspace/checkout.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Shell, ShellResult } from "../workspace/shell.ts";
import { Bench } from "./bench.ts";
import {
  addPackages,
  blankToken,
  closeNetwork,
  type Install,
  type InstallOptions,
  install,
  planInstall,
} from "./installer.ts";
import type { Desk, Lab, Side, TestRun } from "./lab.ts";
import { detectManager } from "./managers.ts";
import { MANIFEST, type Manifest, scriptsOf } from "./manifest.ts";
import { callsOf, detectSides, detectSuite, rootManifest, type SuiteStep, settingsMatcher } from "./project.ts";
import { origins } from "./report.ts";
import { runSuite, WITH_BINARIES } from "./suite.ts";
import { harnessEdit, installChanges, installTree, manifestAt, undone } from "./trees.ts";

interface LabOptions {
  repository: Repository;
  shell: Shell;
  scratch: string;
  /** The project is detected here, and the harness always comes from here. */
  base: string;
  /** Dependencies come from here. */
  head: string;
  commands: Settings["commands"];
  /** The limit for one command. */
  seconds: number;
  /** Harness files that a person allowed to change. They come from the tree being run. */
  approvedHarness?: string[];
  registryToken?: string;
  onProgress?: (text: string) => void;
}

interface Detected {
  manifest: Manifest;
  test: string;
  suite: SuiteStep[];
  sideOf(path: string): Side;
}

async function detect({ repository, base, commands }: LabOptions): Promise<Detected> {
  const files = await repository.files(base);
  const manifest = rootManifest(await repository.read(base, MANIFEST), commands.test !== undefined);
  const test = commands.test ?? `${detectManager((path) => files.has(path)).name} test`;
  const suite = detectSuite(manifest, test);
  const settings: string[] = [];
  for (const path of [...files.keys()].filter(settingsMatcher(suite)))
    settings.push((await repository.read(base, path)) ?? "");
  return { manifest, test, suite, sideOf: detectSides(suite, settings) };
}

export async function openLab(options: LabOptions): Promise<Lab> {
  const detected = await detect(options);
  await mkdir(options.scratch, { recursive: true });
  const scratch = await realpath(await mkdtemp(join(options.scratch, "lab-")));
  const o = { ...options, scratch, ownSetup: options.commands.setup };
  return new JobLab(o, detected, await planInstall(o, await installTree(o.repository, detected, o.base, o.head)));
}

class JobLab implements Lab {
  private bench?: Promise<Bench>;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly runs = new Map<string, Promise<TestRun>>();

  constructor(
    private readonly o: LabOptions & InstallOptions,
    private readonly detected: Detected,
    private plan: Install,
  ) {}

  get project(): Lab["project"] {
    const runners = new Set(callsOf(this.detected.suite).map(({ runner }) => runner.name));
    return { runner: [...runners].join(" and "), setup: this.plan.command, test: this.detected.test };
  }

  readonly sideOf = (path: string): Side => this.detected.sideOf(path);

  async runTests(treeish: string, files?: string[], attempt = 1): Promise<TestRun> {
    const tree = await this.withHarness(treeish);
    const key = JSON.stringify([tree, files && [...new Set(files)].sort(), attempt]);
    const run = this.runs.get(key) ?? this.onBench(tree, (bench) => this.test(bench, bench.root, tree, files));
    this.runs.set(key, run);
    return run;
  }

  async runCommand(treeish: string, command: string): Promise<ShellResult> {
    return this.onBench(await this.withHarness(treeish), (bench) => {
      const script = [WITH_BINARIES, ...this.rebuild(bench), command].join("\n");
      const env = { ...blankToken(this.o.registryToken), CI: "true" };
      return this.o.shell.run(script, { root: bench.root, seconds: this.o.seconds, env });
    });
  }

  async openDesk(treeish: string): Promise<Desk> {
    const bench = await this.inTurn(() => this.ready());
    closeNetwork(this.o.shell);
    const root = await mkdtemp(join(this.o.scratch, "desk-"));
    const checkout = await Checkout.create(this.o.repository, treeish, root);
    bench.furnish(root);
    const snapshot = (): Promise<string> => checkout.snapshot([...bench.kept, ...bench.built]);
    const runTests = async (files?: string[]): Promise<TestRun> => this.test(bench, root, await snapshot(), files);
    return { root, snapshot, runTests };
  }

  async addDependencies(treeish: string, dependencies: Dependency[]): Promise<string> {
    const { repository, base } = this.o;
    if (dependencies.length === 0) return repository.treeOf(treeish);
    const planFor = async (head: string): Promise<Install> =>
      planInstall(this.o, await installTree(repository, this, base, head));
    return this.inTurn(async () => {
      this.o.onProgress?.(`Adding ${dependencies.map(({ name }) => name).join(", ")}`);
      const tree = await addPackages(this.o, await planFor(treeish), treeish, dependencies);
      this.plan = await planFor(tree);
      this.bench = undefined;
      this.runs.clear();
      await this.ready();
      return tree;
    });
  }

  installChanges(from: string, to: string): Promise<string[]> {
    return installChanges(this.o.repository, this, from, to);
  }

  private ready(): Promise<Bench> {
    this.bench ??= mkdtemp(join(this.o.scratch, "bench-")).then(async (folder) => {
      const bench = new Bench(this.o.repository, folder);
      if (this.plan.command) this.o.onProgress?.(`Setting up: ${this.plan.command}`);
      await bench.setUp(this.plan.tree, (root) => install(this.o, this.plan, root));
      return bench;
    });
    return this.bench;
  }

  /** There is one bench, so callers take turns. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work, work);
    this.queue = result;
    return result;
  }

  private onBench<T>(tree: string, work: (bench: Bench) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const bench = await this.ready();
      if (tree !== (await this.o.repository.treeOf(this.o.base))) closeNetwork(this.o.shell);
      await bench.load(tree);
      return work(bench);
    });
  }

  private isApproved(path: string): boolean {
    return this.o.approvedHarness?.includes(path) ?? false;
  }

  private async withHarness(treeish: string): Promise<string> {
    const { repository, base } = this.o;
    const changes = await repository.changes(base, treeish);
    const files = undone(changes.filter(({ path }) => this.sideOf(path) === "harness" && !this.isApproved(path)));
    const scripts = this.isApproved(MANIFEST) ? [] : await harnessEdit(repository, treeish, base, this.detected.test);
    return repository.edit(treeish, [...files, ...scripts]);
  }

  /** The command that makes, from the tree being run, what set-up built from the base. */
  private rebuild(bench: Bench): string[] {
    if (bench.built.length === 0) return [];
    const scripts = scriptsOf(this.detected.manifest);
    const script = ["build", "prepare", "postinstall"].find((name) => scripts[name]);
    const command = this.o.commands.build ?? (script && `${this.plan.manager.name} run ${script}`);
    return command ? [command] : [];
  }

  private async test(bench: Bench, root: string, tree: string, files?: string[]): Promise<TestRun> {
    const { repository, shell, scratch, seconds } = this.o;
    const approved = this.isApproved(MANIFEST) ? await manifestAt(repository, tree) : null;
    const own = approved ? detectSuite(approved, this.detected.test) : this.detected.suite;
    const suite = [...this.rebuild(bench).map((text) => ({ text })), ...own];
    const { name, version } = approved ?? this.detected.manifest;
    const npm = { npm_package_name: `${name ?? ""}`, npm_package_version: `${version ?? ""}` };
    const env = { ...blankToken(this.o.registryToken), ...npm };
    const originOf = origins([...(await repository.files(tree)).keys()], (path) => this.sideOf(path) === "tests");
    this.o.onProgress?.(files ? `Running the tests in ${files.length} of the files` : "Running the tests");
    return runSuite({ shell, scratch, seconds, env, root, suite, files, originOf });
  }
}
