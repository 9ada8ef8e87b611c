import { lstat, readdir, readFile, stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { MOST_BYTES, type Place } from "./files.ts";
import { guarded } from "./guard.ts";

const SKIPPED = new Set([".git", "node_modules"]);

/** The `.gitignore` of the folder `path`. */
interface Rules {
  path: string;
  patterns: Ignore;
}

export interface Entry extends Place {
  link: boolean;
}

/** The files at or under `start` in name order, less ignored ones. Symlinks are named and never followed. */
export async function* walk(start: Place): AsyncGenerator<Entry> {
  if (!(await stat(start.absolute)).isDirectory()) return yield { ...start, link: false };
  const parts = start.path ? start.path.split(sep) : [];
  const root = resolve(start.absolute, ...parts.map(() => ".."));
  const above: Rules[] = [];
  for (const depth of parts.keys()) {
    const path = parts.slice(0, depth).join(sep);
    above.push(...(await rulesOf({ absolute: join(root, path), path })));
  }
  // Whoever names an ignored folder wants to see into it.
  const named = matching(() => isIgnored(above, `${start.path}/`));
  yield* descend(start, named ? [] : above);
}

async function* descend(folder: Place, above: Rules[]): AsyncGenerator<Entry> {
  const rules = [...above, ...(await rulesOf(folder))];
  const all = await readdir(folder.absolute, { withFileTypes: true }).catch(() => []);
  const kept = matching(() =>
    all.filter(
      (entry) =>
        !SKIPPED.has(entry.name) && !isIgnored(rules, join(folder.path, entry.name) + (entry.isDirectory() ? "/" : "")),
    ),
  );
  for (const entry of kept.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const place = { absolute: join(folder.absolute, entry.name), path: join(folder.path, entry.name) };
    if (entry.isDirectory()) yield* descend(place, rules);
    else if (entry.isFile() || entry.isSymbolicLink()) yield { ...place, link: entry.isSymbolicLink() };
  }
}

async function rulesOf(folder: Place): Promise<Rules[]> {
  const file = join(folder.absolute, ".gitignore");
  const stats = await lstat(file).catch(() => null);
  if (!stats?.isFile() || stats.size > MOST_BYTES) return [];
  const text = new TextDecoder().decode(await readFile(file));
  return [{ path: folder.path, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }];
}

/** The deepest file with an opinion decides, as in git. */
function isIgnored(rules: Rules[], path: string): boolean {
  for (const { path: folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(folder ? path.slice(folder.length + 1) : path);
    if (ignored || unignored) return ignored;
  }
  return false;
}

function matching<T>(work: () => T): T {
  return guarded(work, "A .gitignore pattern here takes too long to match. Name single files instead.");
}
