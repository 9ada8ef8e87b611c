import { type Entry, type Repository, SUBMODULE_MODE } from "./repository.ts";

type TextOf = (entry: Entry | null) => string | null;

/** Reads many files at once. The text of what is absent, or is a submodule, is null. */
export async function readBlobs(repository: Repository, entries: (Entry | null)[]): Promise<TextOf> {
  const names = [...new Set(entries.flatMap((entry) => (entry && entry.mode !== SUBMODULE_MODE ? [entry.sha] : [])))];
  const contents = await repository.git.contents(names);
  const texts = new Map(names.map((name, index) => [name, new TextDecoder().decode(contents[index])]));
  return (entry) => (entry && texts.get(entry.sha)) ?? null;
}

/** The text of some of a tree's files, by path. */
export async function readFiles(
  repository: Repository,
  files: ReadonlyMap<string, Entry>,
  wanted: (path: string) => boolean,
): Promise<Map<string, string>> {
  const chosen = new Map([...files].filter(([path]) => wanted(path)));
  const textOf = await readBlobs(repository, [...chosen.values()]);
  return new Map([...chosen].map(([path, entry]) => [path, `${textOf(entry)}`]));
}
