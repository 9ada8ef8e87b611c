import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { ProvenRecipe } from "../domain/outputs/recipe.ts";
import { digest } from "../syntax/canonical.ts";
import { readUntrusted } from "./files.ts";
import { parseJson } from "./report.ts";
import type { TestRun } from "./testbed.ts";

const KEPT_MS = 14 * 24 * 60 * 60 * 1000;

const Stored = z.object({
  tests: z.array(
    z.object({
      id: z.string(),
      file: z.string(),
      status: z.enum(["passed", "failed", "skipped"]),
      broad: z.literal(true).optional(),
    }),
  ),
  unloaded: z.array(z.object({ file: z.string(), message: z.string() })),
  evidence: z.enum(["file", "command"]).optional(),
  seconds: z.number(),
});

async function store(folder: string, path: string, value: unknown): Promise<void> {
  await mkdir(folder, { recursive: true });
  const draft = join(folder, randomUUID());
  await writeFile(draft, JSON.stringify(value));
  await rename(draft, path);
  for (const name of await readdir(folder))
    if ((await stat(join(folder, name))).mtimeMs < Date.now() - KEPT_MS) await rm(join(folder, name));
}

/**
 * The base's whole run, from an earlier one if there is any. What failed then is run again: a failure on the base
 * excuses one on the head, and may have come from a database that was down.
 */
export async function cachedRun(
  folder: string,
  key: string,
  run: (files?: string[]) => Promise<TestRun>,
): Promise<TestRun> {
  const path = join(folder, `${key}.json`);
  const stored = parseJson(Stored, await readUntrusted(path));
  if (!stored) {
    const fresh = await run();
    // A cache that cannot be written only costs time.
    if (!fresh.trouble && fresh.failedSteps.length === 0)
      await store(folder, path, Stored.parse(fresh)).catch(() => undefined);
    return fresh;
  }
  const doubted = new Set(
    [...stored.tests.filter(({ status }) => status === "failed"), ...stored.unloaded].map(({ file }) => file),
  );
  const tests = stored.tests.filter(({ file }) => !doubted.has(file));
  if (doubted.size === 0) return { ...stored, trouble: null, failedSteps: [], output: "" };
  const again = await run([...doubted]);
  return again.trouble ? run() : { ...again, tests: [...tests, ...again.tests], seconds: stored.seconds };
}

const recipePath = (folder: string, checkout: string): string => join(folder, `recipe-${digest(checkout)}.json`);

/** The recipe that was last proven for a person's checkout. */
export async function cachedRecipe(folder: string, checkout: string): Promise<ProvenRecipe | undefined> {
  return parseJson(ProvenRecipe, await readUntrusted(recipePath(folder, checkout))) ?? undefined;
}

export async function cacheRecipe(folder: string, checkout: string, proven: ProvenRecipe): Promise<void> {
  await store(folder, recipePath(folder, checkout), proven).catch(() => undefined);
}
