import { mkdtemp, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "../repository.ts";

/** A commit's past, packed once for all the checkouts of a job. It holds nothing of any change. */
export interface History {
  commit: string;
  /** Holds the pack and its index. */
  folder: string;
  /** The commits whose parents are left out. */
  shallow: string[];
  tags: [ref: string, object: string][];
}

const rows = (text: string): string[][] => text.split("\n").flatMap((line) => (line ? [line.trim().split(" ")] : []));

/** `tags` is the output of `LIST_TAGS`. Null if `commit` is only a tree. */
export async function packHistory(
  repository: Repository,
  commit: string,
  tags: string,
  depth: number,
): Promise<History | null> {
  const listed = rows(await repository.git(["rev-list", "--parents", `--max-count=${depth}`, commit, "--"]));
  const parentsOf = new Map(listed.map(([id = "", ...parents]) => [id, parents]));
  if (parentsOf.size === 0) return null;
  const cut = await readFile(join(repository.dir, "shallow"), "utf8").catch(() => "");
  const shallow = [...parentsOf].flatMap(([id, parents]) =>
    (parents.length === 0 ? cut.includes(id) : parents.some((parent) => !parentsOf.has(parent))) ? id : [],
  );
  const kept = rows(tags).flatMap(([ref = "", object = "", target = object]): History["tags"] =>
    parentsOf.has(target) ? [[ref, object]] : [],
  );
  const folder = await mkdtemp(join(repository.dir, "history-"));
  const wanted = [...shallow.map((id) => `--shallow ${id}`), ...parentsOf.keys(), ...kept.map(([, object]) => object)];
  // A partial clone lacks the files of old commits.
  const pack = ["pack-objects", "--quiet", "--revs", "--window=0", "--delta-base-offset", "--missing=allow-any"];
  await repository.git([...pack, join(folder, "pack")], { input: `${wanted.join("\n")}\n` });
  return { commit, folder, shallow, tags: kept };
}
