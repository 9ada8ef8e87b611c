import { memoized } from "../../../domain/memoized.ts";
import { oneAtATime } from "../../../domain/promises.ts";
import { firstLine, sentences } from "../../../text/wording.ts";
import { GitError, records } from "../git.ts";
import { type Change, type Repository, SUBMODULE_MODE } from "../repository.ts";
import { type History, packHistory } from "./history.ts";
import { type Content, LfsFiles } from "./lfs.ts";
import { type Declared, HISTORY_DEPTH, type Upstream } from "./upstream.ts";

/** What a checkout of one tree gets besides that tree's files. */
export interface Parts {
  history: History | null;
  /** Absent in a submodule, whose HEAD is detached. */
  branch?: string;
  url?: string;
  /** By path. */
  submodules: Map<string, { name: string; clone: Clone }>;
  lfs: Map<string, Content>;
}

interface Place {
  repository: Repository;
  upstream: Upstream<Repository>;
  base: string;
  /** The commit that may name addresses. In a submodule it is the one that the base names, wherever a change moves it. */
  trusted: string;
  branch?: string;
  /** The path from the top of the outermost checkout. */
  prefix: string;
}

function reasonOf(error: Error): string {
  const said = error instanceof GitError ? error.stderr.trim().replace(/^(fatal|error): /, "") : error.message;
  return `${firstLine(said).replace(/\.$/, "")}.`;
}

function once<Value>(make: () => Value): () => Value {
  const made = memoized(make);
  return () => made(make);
}

/** What a clone has besides a tree: history, tags, submodules and LFS files. Each is fetched once, if there is any. */
export class Clone {
  private readonly lfs: LfsFiles;
  private readonly inTurn = oneAtATime();
  /** By path. */
  private readonly stores = new Map<string, Repository>();
  /** By path and commit. Null where it cannot be had. */
  private readonly submodules = new Map<string, Clone | null>();

  constructor(
    private readonly place: Place,
    /** A sentence or two on each part that could not be had so far. */
    readonly missing = new Set<string>(),
  ) {
    const { repository, upstream, base, prefix } = place;
    const server = once(async () => (await this.settingsIn(".lfsconfig")).get("lfs.url"));
    this.lfs = new LfsFiles(repository, upstream, base, server, prefix, missing);
  }

  get repository(): Repository {
    return this.place.repository;
  }

  get base(): string {
    return this.place.base;
  }

  readonly url = once(() => this.place.upstream.url());

  partsOf(tree: string): Promise<Parts> {
    return this.inTurn(async () => {
      const history = await this.history().catch((error) => {
        this.missing.add(`The checkout lacks history and tags: ${reasonOf(error)}`);
        return null;
      });
      const changes = await this.repository.changes(await this.repository.treeOf(this.base), tree);
      const [submodules, lfs] = [await this.submodulesAfter(changes), await this.lfs.in(tree, changes)];
      return { history, branch: this.place.branch, url: await this.url(), submodules, lfs };
    });
  }

  private readonly history = once(async () => {
    const { repository, upstream, base, prefix } = this.place;
    return packHistory(repository, base, await upstream.history(base), prefix ? 1 : HISTORY_DEPTH);
  });

  /** A file of the trusted commit in the format of git's settings. One that git cannot read says nothing. */
  private async settingsIn(path: string): Promise<Map<string, string>> {
    const entry = (await this.repository.files(this.place.trusted)).get(path);
    const list = ["config", "--no-includes", "--list", "-z", `--blob=${entry?.sha}`];
    const listed = entry ? await this.repository.git(list).catch(() => "") : "";
    return new Map(records(listed).map((record) => record.split("\n", 2) as [string, string]));
  }

  private async commitsIn(tree: string, paths: string[]): Promise<Map<string, string>> {
    const listed = paths.length > 0 ? await this.repository.git(["ls-tree", "-z", tree, "--", ...paths]) : "";
    const found = listed.matchAll(/(?<=^|\0)\d+ commit (\w+)\t([^\0]+)/g);
    return new Map([...found].map(([, commit = "", path = ""]) => [path, commit]));
  }

  private readonly declared = once(async () => {
    const { base, trusted } = this.place;
    const settings = await this.settingsIn(".gitmodules");
    const byPath = new Map<string, Declared>();
    for (const [key, value = ""] of settings) {
      const [name, path] = [/^submodule\.(.+)\.path$/.exec(key)?.[1], value.replace(/\/+$/, "")];
      if (name && path && !/^\/|(^|\/)\.\.(\/|$)/.test(path))
        byPath.set(path, { name, path, url: settings.get(`submodule.${name}.url`) ?? "" });
    }
    const named = await this.commitsIn(trusted, [...byPath.keys()]);
    return { byPath, named, ofBase: base === trusted ? named : await this.commitsIn(base, [...byPath.keys()]) };
  });

  private async submodulesAfter(changes: Change[]): Promise<Parts["submodules"]> {
    const { byPath, named, ofBase } = await this.declared();
    const commits = new Map(ofBase);
    for (const { path, after } of changes) {
      if (after?.mode === SUBMODULE_MODE) commits.set(path, after.sha);
      else commits.delete(path);
    }
    const found: Parts["submodules"] = new Map();
    for (const [path, commit] of commits) {
      const [declared, trusted, key] = [byPath.get(path), named.get(path), `${path} ${commit}`];
      const lack = (...why: string[]): null => {
        this.missing.add(sentences(`The checkout lacks the submodule ${this.place.prefix}${path}:`, ...why));
        return null;
      };
      if (!declared || !trusted) {
        lack("only those of the base branch are fetched.");
        continue;
      }
      if (!this.submodules.has(key)) {
        const opened = this.open(declared, commit, trusted);
        this.submodules.set(key, await opened.catch((e) => lack(reasonOf(e), this.place.upstream.remedies.submodule)));
      }
      const clone = this.submodules.get(key);
      if (clone) found.set(path, { name: declared.name, clone });
    }
    return found;
  }

  private async open(declared: Declared, base: string, trusted: string): Promise<Clone> {
    const repository = this.stores.get(declared.path) ?? (await this.place.upstream.submodule(declared));
    this.stores.set(declared.path, repository);
    const upstream = repository.upstream as Upstream<Repository>;
    if (trusted !== base && !(await repository.has(trusted))) await upstream.history(trusted);
    const prefix = `${this.place.prefix}${declared.path}/`;
    const clone = new Clone({ repository, upstream, base, trusted, prefix }, this.missing);
    await clone.history();
    return clone;
  }
}

const clonesOf = memoized((_: Repository) => new Map<string, Clone>());

/** The one for a base, if the repository has an upstream. */
export function cloneOf(repository: Repository, base: { sha: string; branch?: string }): Clone | undefined {
  const { upstream } = repository;
  const [clones, { sha, branch = "main" }] = [clonesOf(repository), base];
  if (upstream && !clones.has(sha))
    clones.set(sha, new Clone({ repository, upstream, base: sha, trusted: sha, branch, prefix: "" }));
  return clones.get(sha);
}
