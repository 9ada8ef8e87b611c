import { count, sentences, some } from "../../../text/wording.ts";
import { filtersOf, isAttributesFile } from "../attributes.ts";
import { readBlobs } from "../blobs.ts";
import type { Change, Entry, Repository } from "../repository.ts";
import type { Pointer, Upstream } from "./upstream.ts";

/** The content of an LFS file, and where it is kept. */
export interface Content extends Pointer {
  file: string;
}

const POINTER = /^version https:\/\/\S+\/spec\/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;
const POINTER_BYTES = 1024;
/** Every job fetches them anew, and GitHub bills for that. */
const MOST_BYTES = 2 ** 30;

type Files = [path: string, entry: Entry][];

/** The LFS files of a commit and of the trees that are made from it. Each is looked at, and fetched, once. */
export class LfsFiles {
  private readonly filters = new Map<string, string | undefined>();
  /** By the pointer's blob. */
  private readonly contents = new Map<string, Content | undefined>();
  private ofBase?: Map<string, Content>;
  private isUsed = false;
  private room = MOST_BYTES;

  constructor(
    private readonly repository: Repository,
    private readonly upstream: Upstream<Repository>,
    private readonly base: string,
    private readonly server: () => Promise<string | undefined>,
    private readonly prefix: string,
    private readonly missing: Set<string>,
  ) {}

  /** By path. `changes` lead from the base to `tree`. Callers take turns. */
  async in(tree: string, changes: Change[]): Promise<Map<string, Content>> {
    this.ofBase ??= await this.among(this.base, [...(await this.repository.files(this.base))]);
    const changed = new Set(changes.map(({ path }) => path));
    const written = changes.flatMap(({ path, after }): Files => (after ? [[path, after]] : []));
    return new Map([...[...this.ofBase].filter(([path]) => !changed.has(path)), ...(await this.among(tree, written))]);
  }

  private async among(tree: string, entries: Files): Promise<Map<string, Content>> {
    const files = entries.filter(([, { mode }]) => mode.startsWith("100"));
    const rules = files.flatMap(([path, entry]) => (isAttributesFile(path) ? entry : []));
    this.isUsed ||= rules.map(await readBlobs(this.repository, rules)).some((text) => text?.includes("filter=lfs"));
    if (!this.isUsed) return new Map();
    const unknown = files.map(([path]) => path).filter((path) => !this.filters.has(path));
    const filters = await filtersOf(this.repository, [tree], unknown);
    for (const path of unknown) this.filters.set(path, filters.get(path));
    const stored = files.filter(([path]) => this.filters.get(path) === "lfs");
    await this.fetch(stored.filter(([, { sha }]) => !this.contents.has(sha)));
    return new Map(
      stored.flatMap(([path, { sha }]) => {
        const content = this.contents.get(sha);
        return content ? [[path, content]] : [];
      }),
    );
  }

  private async pointersOf(files: Files): Promise<(Pointer & { path: string; sha: string })[]> {
    const entries = files.map(([, entry]) => entry);
    const sizes = await this.repository.sizes(entries);
    const small = entries.filter(({ sha }) => Number(sizes.get(sha)) < POINTER_BYTES);
    const textOf = await readBlobs(this.repository, small);
    return files.flatMap(([path, entry]) => {
      const [, oid, size] = POINTER.exec(textOf(entry) ?? "") ?? [];
      return oid ? { path, sha: entry.sha, oid, size: Number(size) } : [];
    });
  }

  private async fetch(files: Files): Promise<void> {
    for (const [, { sha }] of files) this.contents.set(sha, undefined);
    const pointers = (await this.pointersOf(files)).sort((a, b) => a.size - b.size);
    const wanted = new Map<string, Pointer>();
    let cause = "";
    for (const { oid, size } of pointers) {
      if (wanted.has(oid)) continue;
      this.room -= size;
      if (this.room >= 0) wanted.set(oid, { oid, size });
      else cause = "A checkout gets at most 1 GB of them.";
    }
    if (pointers.length === 0) return;
    const found = await this.upstream.lfsObjects([...wanted.values()], await this.server()).catch((error) => {
      cause = `The request failed: ${error.message}.`;
      return new Map<string, string>();
    });
    const absent: string[] = [];
    for (const { path, sha, oid, size } of pointers) {
      const file = found.get(oid);
      if (file) this.contents.set(sha, { oid, size, file });
      else absent.push(this.prefix + path);
    }
    if (absent.length === 0) return;
    const what = `The checkout lacks the content of ${count(absent.length, "Git LFS file")}: ${some(absent)}.`;
    this.missing.add(sentences(what, cause || this.upstream.remedies.lfs));
  }
}
