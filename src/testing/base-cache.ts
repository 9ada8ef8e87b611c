import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ProvenRecipe } from "../domain/outputs/recipe.ts";
import { digest } from "../syntax/canonical.ts";
import { readUntrusted } from "./files.ts";
import type { RunStore } from "./recorded-runs.ts";
import { parseJson } from "./report.ts";

const KEPT_MS = 14 * 24 * 60 * 60 * 1000;

async function store(folder: string, path: string, text: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const draft = join(folder, randomUUID());
  await writeFile(draft, text);
  await rename(draft, path);
  for (const name of await readdir(folder))
    if ((await stat(join(folder, name))).mtimeMs < Date.now() - KEPT_MS) await rm(join(folder, name));
}

/** Keeps the runs of bases in a folder, for `dg verify`. */
export function runsIn(folder: string): RunStore {
  const pathOf = (key: string): string => join(folder, `${key}.json`);
  return {
    onlyBase: true,
    get: (key) => readUntrusted(pathOf(key)),
    put: (key, text) => store(folder, pathOf(key), text),
  };
}

const recipePath = (folder: string, checkout: string): string => join(folder, `recipe-${digest(checkout)}.json`);

/** The recipe that was last proven for a person's checkout. */
export async function cachedRecipe(folder: string, checkout: string): Promise<ProvenRecipe | undefined> {
  return parseJson(ProvenRecipe, await readUntrusted(recipePath(folder, checkout))) ?? undefined;
}

export async function cacheRecipe(folder: string, checkout: string, proven: ProvenRecipe): Promise<void> {
  await store(folder, recipePath(folder, checkout), JSON.stringify(proven)).catch(() => undefined);
}
