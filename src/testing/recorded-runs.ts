import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { failures, parseJson } from "./report.ts";
import type { Sightings } from "./suite.ts";
import type { TestRun } from "./testbed.ts";

/** Where whole runs are kept, by a digest of their tree, recipe and toolchains. */
export interface RunStore {
  /** It is shared by many changes, so it takes only their bases. */
  onlyBase?: boolean;
  get(key: string): Promise<string | null>;
  put(key: string, text: string): Promise<void>;
}

/** It holds no output and no message, since whatever failed is run again. */
const Recorded = z.object({
  tests: z.array(
    z.object({
      id: z.string(),
      file: z.string(),
      status: z.enum(["passed", "failed", "skipped"]),
      broad: z.literal(true).optional(),
    }),
  ),
  unloaded: z.array(z.object({ file: z.string() })),
  evidence: z.enum(["file", "command"]).optional(),
  seconds: z.number(),
  sightings: z.array(z.tuple([z.string(), z.array(z.tuple([z.number(), z.string()]))])).default([]),
  /** The files that were measured, and the lines that ran. */
  cover: z.array(z.string()).optional(),
  executed: z.array(z.tuple([z.string(), z.array(z.number())])).optional(),
});

export interface Slot {
  store: RunStore;
  key: string;
  /** The testbed's, which a whole run fills. */
  sightings: Sightings;
  /** The files that the run measures. */
  cover?: string[];
}

/** Keeps a whole run, unless it cannot be believed or a part of the test script failed. */
export async function record({ store, key, sightings, cover }: Slot, run: TestRun): Promise<void> {
  if (run.trouble || run.failedSteps.length > 0) return;
  const recorded = Recorded.parse({
    ...run,
    sightings: [...sightings].map(([file, steps]) => [file, [...steps]]),
    cover,
    executed: run.executed && [...run.executed].map(([file, lines]) => [file, [...lines]]),
  });
  // A store that cannot be written only costs time.
  await store.put(key, JSON.stringify(recorded)).catch(() => undefined);
}

/**
 * The recorded run, if it still stands. What failed then is run again: a failure on the base excuses one on the head,
 * and may have come from a database that was down. If that ends otherwise, only a whole run can tell why.
 */
export async function recall(
  { store, key, sightings, cover }: Slot,
  run: (files: string[]) => Promise<TestRun>,
): Promise<TestRun | undefined> {
  const recorded = parseJson(Recorded, await store.get(key));
  if (!recorded || (cover && !isDeepStrictEqual(cover, recorded.cover))) return undefined;
  for (const [file, steps] of recorded.sightings) if (!sightings.has(file)) sightings.set(file, new Map(steps));
  const { tests, evidence, seconds, executed } = recorded;
  const earlier: TestRun = {
    tests,
    unloaded: recorded.unloaded.map(({ file }) => ({ file, message: "" })),
    trouble: null,
    failedSteps: [],
    output: "",
    seconds,
    ...(evidence && { evidence }),
    ...(cover && executed && { executed: new Map(executed.map(([file, lines]) => [file, new Set(lines)])) }),
  };
  const failed = failures(earlier);
  if (failed.length === 0) return earlier;
  const again = await run([...new Set(failed.map(({ file }) => file))]);
  const now = new Map(failures(again).map(({ id, message }) => [id, message]));
  if (again.trouble || now.size !== failed.length || !failed.every(({ id }) => now.has(id))) return undefined;
  const fresh = new Map(again.tests.map((test) => [test.id, test]));
  const { unloaded, output } = again;
  return { ...earlier, tests: tests.map((test) => fresh.get(test.id) ?? test), unloaded, output };
}
