import { batchContents } from "./git.ts";
import { type Entry, type Repository, SUBMODULE_MODE } from "./repository.ts";

/** The text of many files at once, by object name. */
export async function readBlobs(
  repository: Repository,
  entries: (Entry | null | undefined)[],
): Promise<Map<string, string>> {
  const names = [...new Set(entries.flatMap((entry) => (entry && entry.mode !== SUBMODULE_MODE ? [entry.sha] : [])))];
  const contents = names.length > 0 ? batchContents(await repository.objects(names), names) : [];
  return new Map(names.map((name, index) => [name, new TextDecoder().decode(contents[index])]));
}

/** The text of some of a tree's files, by path. */
export async function readFiles(
  repository: Repository,
  files: ReadonlyMap<string, Entry>,
  wanted: (path: string) => boolean,
): Promise<Map<string, string>> {
  const chosen = [...files].filter(([path]) => wanted(path));
  const blobs = await readBlobs(
    repository,
    chosen.map(([, entry]) => entry),
  );
  return new Map(chosen.map(([path, { sha }]) => [path, `${blobs.get(sha)}`]));
}
