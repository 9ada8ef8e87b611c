import { z } from "zod";
import { Busy } from "../domain/errors/busy.ts";
import { orElse } from "../domain/errors/or-else.ts";
import { Problem } from "../domain/errors/problem.ts";
import { Lessons, NO_LESSONS } from "../domain/lessons.ts";
import { Fact, PastRun } from "../domain/outputs/outputs.ts";
import { ProvenRecipe } from "../domain/outputs/recipe.ts";
import type { State } from "../pipeline/state.ts";
import { isGone, type PushResult, type Remote } from "../workspace/git/remote.ts";
import type { Entry } from "../workspace/git/repository.ts";

export const MEMORY_REF = "refs/dg/memory";
const PATH = "memory.json";
const LESSONS = "lessons.json";
const MOST_DECISIONS = 40;
const MOST_RUNS = 5;
const TRIES = 3;

/** `blob` is the cited file as it was, so that a later run can tell which facts still hold. */
const Facts = z.array(Fact.extend({ blob: z.string() }));

/** A requirement that was quoted from a spec with no ids, under the id that it then got. */
const Quoted = z.object({ id: z.string(), text: z.string(), quote: z.string() });
export type Quoted = z.infer<typeof Quoted>;

/** What runs leave for later ones. It is a cache: the boards hold the originals. */
const Memory = z.object({
  v: z.literal(1),
  stack: Facts,
  patterns: Facts,
  decisions: z.array(z.string()),
  quoted: z.record(z.string(), z.array(Quoted)),
  recipe: ProvenRecipe.optional().catch(undefined),
  pastRuns: z.array(PastRun).optional().catch(undefined),
});
type Memory = z.infer<typeof Memory>;

export interface Recollection {
  stack: Fact[];
  patterns: Fact[];
  /** Files that facts rested on, and that have changed since. */
  changed: string[];
  decisions: string[];
  /** By the spec's path. */
  quoted: Memory["quoted"];
  recipe?: ProvenRecipe;
  pastRuns?: PastRun[];
}

export async function recall(remote: Remote, files: ReadonlyMap<string, Entry>): Promise<Recollection> {
  const { stack, patterns, decisions, quoted, recipe, pastRuns } = await load(remote);
  const holds = ({ file, blob }: Memory["stack"][number]): boolean => files.get(file)?.sha === blob;
  const standing = (facts: Memory["stack"]): Fact[] => facts.filter(holds).map(({ blob, ...fact }) => fact);
  const changed = new Set([...stack, ...patterns].filter((fact) => !holds(fact)).map(({ file }) => file));
  return {
    stack: standing(stack),
    patterns: standing(patterns),
    changed: [...changed],
    decisions,
    quoted,
    recipe,
    pastRuns,
  };
}

/** Keeps an ended run's scan, its cost and, if its change was merged, its decisions. */
export async function remember(remote: Remote, state: State): Promise<void> {
  const { scan, architecture, end, firstBase, run } = state;
  if (!scan) return;
  const { repository } = remote;
  // A force-push may have dropped it, and then no fact is known to hold.
  const files = await remote.fetchCommit(firstBase).then(
    () => repository.files(firstBase),
    (error) => (isGone(error) ? new Map<string, Entry>() : Promise.reject(error)),
  );
  const pinned = (facts: Fact[]): Memory["stack"] =>
    facts.map((fact) => ({ ...fact, blob: `${files.get(fact.file)?.sha}` }));
  const made = end?.outcome === "merged" ? (architecture?.decisions ?? []) : [];
  const added = made.map(
    ({ id, title, chosen, consequences }) => `${id} of run ${run}, ${title}: ${chosen}. ${consequences}`,
  );
  await update(remote, `Remember run ${run}`, (memory) => ({
    ...memory,
    stack: pinned(scan.stack),
    patterns: pinned(scan.patterns),
    recipe: scan.baseline.proven ?? memory.recipe,
    decisions: [...new Set([...memory.decisions, ...added])].slice(-MOST_DECISIONS),
    pastRuns: withCostOf(state, memory.pastRuns),
  }));
}

/** A run that never passed every gate says little of what one costs. */
function withCostOf({ run, plan, spent, spentPlanning, timesReady }: State, runs?: PastRun[]): PastRun[] | undefined {
  if (!plan || !spentPlanning || timesReady === 0) return runs;
  const cost = { dollars: spent.dollars - spentPlanning.dollars, minutes: spent.minutes - spentPlanning.minutes };
  const others = runs?.filter((other) => other.run !== run) ?? [];
  return [...others, { run, sizes: plan.tasks.map(({ size }) => size), ...cost }].slice(-MOST_RUNS);
}

/** Kept at once, so that a run which never ends has not paid for it in vain. */
export function rememberRecipe(remote: Remote, recipe: ProvenRecipe): Promise<void> {
  return update(remote, "Remember the recipe", (memory) => ({ ...memory, recipe }));
}

export async function recallRecipe(remote: Remote): Promise<ProvenRecipe | undefined> {
  return (await load(remote)).recipe;
}

/** Has `name` give ids against those known for a spec, and keeps them. It is asked again if another run got in first. */
export async function rememberQuoted<T extends Quoted>(
  remote: Remote,
  spec: string,
  name: (known: Quoted[]) => T[],
): Promise<T[]> {
  let named: T[] = [];
  await update(remote, `Remember the requirements of ${spec}`, (memory) => {
    const known = memory.quoted[spec] ?? [];
    named = name(known);
    const added = named
      .filter(({ id }) => !known.some((other) => other.id === id))
      .map(({ id, text, quote }) => ({ id, text, quote }));
    return { ...memory, quoted: { ...memory.quoted, [spec]: [...known, ...added] } };
  });
  return named;
}

export async function recallLessons(remote: Remote, ref = MEMORY_REF): Promise<Lessons> {
  return lessonsIn((await readFile(remote, LESSONS, ref)).text);
}

/** Returns them as they then stand. Unlike the rest they are no cache, so a change that cannot be made is an error. */
export async function changeLessons(
  remote: Remote,
  change: (lessons: Lessons) => Lessons,
  ref = MEMORY_REF,
): Promise<Lessons> {
  let after = NO_LESSONS;
  const result = await changeFile(remote, { path: LESSONS, ref, message: "Change the lessons" }, (text) => {
    const before = lessonsIn(text);
    after = change(before);
    return JSON.stringify(after) === JSON.stringify(before) ? text : JSON.stringify(after, null, 2);
  });
  if (result.kind === "pushed") return after;
  if (result.kind !== "refused") throw new Busy("The lessons kept changing");
  throw new Problem("error", "The lessons could not be changed.", `Allow pushes to ${ref}.`, result.reason);
}

function lessonsIn(text: string | null): Lessons {
  const lessons = text === null ? NO_LESSONS : orElse(() => Lessons.parse(JSON.parse(text)), undefined);
  if (lessons) return lessons;
  throw new Problem("log", `${LESSONS} at ${MEMORY_REF} cannot be read.`, "Restore it from that ref's history.");
}

async function update(remote: Remote, message: string, change: (memory: Memory) => Memory): Promise<void> {
  await changeFile(remote, { path: PATH, ref: MEMORY_REF, message }, (text) =>
    JSON.stringify(change(memoryIn(text)), null, 2),
  );
}

async function load(remote: Remote): Promise<Memory> {
  return memoryIn((await readFile(remote, PATH, MEMORY_REF)).text);
}

function memoryIn(text: string | null): Memory {
  const known = Memory.safeParse(JSON.parse(text || "null")).data;
  return known ?? { v: 1, stack: [], patterns: [], decisions: [], quoted: {} };
}

async function changeFile(
  remote: Remote,
  { path, ref, message }: { path: string; ref: string; message: string },
  change: (text: string | null) => string | null,
): Promise<PushResult> {
  const { repository } = remote;
  for (let tries = 1; ; tries++) {
    const { commit, text } = await readFile(remote, path, ref);
    const changed = change(text);
    if (changed === text) return { kind: "pushed" };
    const to = await repository.commit(await repository.edit(commit, [[path, changed]]), commit, `${message}\n`);
    const result = await remote.push([{ ref, from: commit, to }]);
    if (result.kind !== "raced" || tries === TRIES) return result;
  }
}

async function readFile(
  remote: Remote,
  path: string,
  ref: string,
): Promise<{ commit: string | null; text: string | null }> {
  const commit = (await remote.refs(ref)).get(ref) ?? null;
  if (commit) await remote.fetchCommit(commit);
  return { commit, text: commit && (await remote.repository.read(commit, path)) };
}
