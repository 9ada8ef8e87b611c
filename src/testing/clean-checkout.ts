import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Checkout } from "../workspace/git/checkout.ts";
import type { Clone } from "../workspace/git/clone/clone.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { removeTree } from "../workspace/remove.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";

// The calls here are synchronous because a large node_modules is walked several times faster that way.

const CODE = /\.([cm]?[jt]sx?|tsbuildinfo)$/;

const isInstalled = (path: string): boolean => ECOSYSTEMS.some(({ installed }) => installed?.test(path));

function statOf(path: string): fs.Stats | undefined {
  return fs.lstatSync(path, { throwIfNoEntry: false });
}

/** What a run has made read-only cannot be moved, so it is removed and copied anew instead. */
function moveIfAllowed(from: string, to: string): void {
  try {
    if (statOf(from)) fs.renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
  }
}

/** Repository code may have put a link where a folder was, to have the harness write elsewhere. */
function hasRealParent(path: string): boolean {
  const parent = dirname(path);
  return fs.existsSync(parent) && fs.realpathSync(parent) === parent && fs.statSync(parent).isDirectory();
}

function holdsCode(path: string): boolean {
  if (!statOf(path)?.isDirectory()) return CODE.test(path);
  return fs.readdirSync(path).some((name) => holdsCode(join(path, name)));
}

function copy(from: string, to: string, relink: (target: string) => string = (target) => target): void {
  const stats = fs.lstatSync(from);
  if (stats.isSymbolicLink()) fs.symlinkSync(relink(fs.readlinkSync(from)), to);
  else if (stats.isFile()) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  else if (stats.isDirectory()) {
    fs.mkdirSync(to);
    for (const name of fs.readdirSync(from)) copy(join(from, name), join(to, name), relink);
  }
}

/** No program can set a file's change time, so an equal stamp means an untouched file. */
function stampOf(stats: fs.Stats): string {
  return stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.ino} ${stats.ctimeMs}`;
}

type Stamps = Map<string, string>;

function stamp(path: string, stamps: Stamps): void {
  const stats = statOf(path);
  if (stats) stamps.set(path, stampOf(stats));
  if (stats?.isDirectory()) for (const name of fs.readdirSync(path)) stamp(join(path, name), stamps);
}

/** Removes all that is not as it was stamped. Git's own check goes by times that a program can set. */
function prune(path: string, stamps: Stamps, kept: Set<string>): void {
  const stats = statOf(path);
  if (!stats || stampOf(stats) !== stamps.get(path)) removeTree(path);
  else {
    kept.add(path);
    if (stats.isDirectory()) for (const name of fs.readdirSync(path)) prune(join(path, name), stamps, kept);
  }
}

/**
 * The folder of set-up and of every judged run; installed files may hold its absolute path. Before each run, whatever
 * the last one touched is removed, and the tree and what set-up left are put back as they were.
 */
export class CleanCheckout {
  readonly root: string;
  /** What set-up left, less its build output. */
  kept: string[] = [];
  /** What set-up built from the base's source, which no other tree may load. */
  built: string[] = [];
  /** What people should know of how set-up went. */
  detours: string[] = [];
  private readonly stamps: Stamps = new Map();
  /** The checkout's own files, as they were before anything ran. */
  private readonly tracked: Stamps = new Map();
  private checkout?: Checkout;

  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    readonly clone?: Clone,
  ) {
    this.root = join(folder, "tree");
  }

  async setUp(tree: string, install: (root: string) => Promise<string[]>): Promise<void> {
    await this.checkOut(tree);
    this.detours = await install(this.root);
    for (const path of await this.untracked())
      (isInstalled(path) || !holdsCode(join(this.root, path)) ? this.kept : this.built).push(path);
    for (const [index, path] of this.kept.entries()) {
      copy(join(this.root, path), this.original(index));
      stamp(join(this.root, path), this.stamps);
    }
  }

  async untracked(): Promise<string[]> {
    return ((await this.checkout?.untracked()) ?? []).map((path) => path.replace(/\/$/, ""));
  }

  async load(tree: string): Promise<void> {
    const aside = (index: number): string => join(this.folder, `used-${index}`);
    for (const [index, path] of this.kept.entries()) {
      const used = join(this.root, path);
      removeTree(aside(index));
      if (hasRealParent(used)) moveIfAllowed(used, aside(index));
    }
    const untouched = new Set<string>();
    prune(this.root, this.tracked, untouched);
    fs.mkdirSync(this.root, { recursive: true });
    const removed = [...this.tracked.keys()].filter((path) => !untouched.has(path));
    await this.checkOut(tree, removed);
    for (const [index, path] of this.vacant(this.root)) {
      const target = join(this.root, path);
      if (statOf(aside(index))) fs.renameSync(aside(index), target);
      this.restore(this.original(index), target);
    }
  }

  /** Its files as the last command left them, less what came from set-up. */
  async snapshot(): Promise<string | undefined> {
    return this.checkout?.snapshot([...this.kept, ...this.built]);
  }

  /** Gives another checkout its own copy of what set-up left. */
  copyInstallTo(root: string): void {
    const relink = (target: string): string =>
      `${target}/`.startsWith(`${this.root}/`) ? root + target.slice(this.root.length) : target;
    for (const [index, path] of this.vacant(root)) copy(this.original(index), join(root, path), relink);
  }

  private original(index: number): string {
    return join(this.folder, `kept-${index}`);
  }

  private vacant(root: string): [index: number, path: string][] {
    return [...this.kept.entries()].filter(([, path]) => hasRealParent(join(root, path)) && !statOf(join(root, path)));
  }

  private async checkOut(tree: string, removed?: string[]): Promise<void> {
    if (this.checkout) await this.checkout.renew(tree, removed);
    else this.checkout = await Checkout.create(this.repository, tree, this.root, this.clone);
    this.tracked.clear();
    stamp(this.root, this.tracked);
    this.tracked.delete(join(this.root, ".git"));
  }

  private restore(original: string, path: string): void {
    const stats = statOf(path);
    const isReadOnlyFolder = stats?.isDirectory() && !(stats.mode & fs.constants.S_IWUSR);
    if (!stats || isReadOnlyFolder || stampOf(stats) !== this.stamps.get(path)) {
      removeTree(path);
      copy(original, path);
      stamp(path, this.stamps);
    } else if (stats.isDirectory()) {
      const names = new Set(fs.readdirSync(original));
      for (const name of fs.readdirSync(path)) if (!names.has(name)) removeTree(join(path, name));
      for (const name of names) this.restore(join(original, name), join(path, name));
    }
  }
}
