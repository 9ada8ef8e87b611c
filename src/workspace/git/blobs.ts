import { type Entry, type Repository, SUBMODULE_MODE } from "./repository.ts";

/** The text of many files at once, by object name. */
export async function readBlobs(
  repository: Repository,
  entries: (Entry | null | undefined)[],
): Promise<Map<string, string>> {
  const names = new Set(entries.flatMap((entry) => (entry && entry.mode !== SUBMODULE_MODE ? [entry.sha] : [])));
  const texts = new Map<string, string>();
  if (names.size === 0) return texts;
  const output = await repository.objects([...names]);
  let position = 0;
  for (const name of names) {
    const start = output.indexOf("\n", position) + 1;
    const size = Number(output.toString("latin1", position, start).split(" ")[2]);
    if (Number.isNaN(size)) throw new Error(`The object ${name} is missing from the repository.`);
    texts.set(name, new TextDecoder().decode(output.subarray(start, start + size)));
    position = start + size + 1;
  }
  return texts;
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
