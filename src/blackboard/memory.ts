import { z } from "zod";
import { Fact } from "../domain/outputs/outputs.ts";
import { ProvenRecipe } from "../domain/outputs/recipe.ts";
import type { State } from "../pipeline/state.ts";
import { isGone, type Remote } from "../workspace/git/remote.ts";
import type { Entry } from "../workspace/git/repository.ts";

const REF = "refs/dg/memory";
const PATH = "memory.json";
const MOST_DECISIONS = 40;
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
}

export async function recall(remote: Remote, files: ReadonlyMap<string, Entry>): Promise<Recollection> {
  const { stack, patterns, decisions, quoted, recipe } = (await load(remote)).memory;
  const holds = ({ file, blob }: Memory["stack"][number]): boolean => files.get(file)?.sha === blob;
  const standing = (facts: Memory["stack"]): Fact[] => facts.filter(holds).map(({ blob, ...fact }) => fact);
  const changed = new Set([...stack, ...patterns].filter((fact) => !holds(fact)).map(({ file }) => file));
  return { stack: standing(stack), patterns: standing(patterns), changed: [...changed], decisions, quoted, recipe };
}

/** Keeps an ended run's scan and, if its change was merged, its decisions. */
export async function remember(remote: Remote, { scan, architecture, end, firstBase, run }: State): Promise<void> {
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
  }));
}

/** Kept at once, so that a run which never ends has not paid for it in vain. */
export function rememberRecipe(remote: Remote, recipe: ProvenRecipe): Promise<void> {
  return update(remote, "Remember the recipe", (memory) => ({ ...memory, recipe }));
}

export async function recallRecipe(remote: Remote): Promise<ProvenRecipe | undefined> {
  return (await load(remote)).memory.recipe;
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

async function update(remote: Remote, message: string, change: (memory: Memory) => Memory): Promise<void> {
  const { repository } = remote;
  for (let tries = 0; tries < TRIES; tries++) {
    const { commit, memory } = await load(remote);
    const tree = await repository.edit(null, [[PATH, JSON.stringify(change(memory), null, 2)]]);
    const to = await repository.commit(tree, commit, `${message}\n`);
    if ((await remote.push([{ ref: REF, from: commit, to }])).kind !== "raced") return;
  }
}

async function load(remote: Remote): Promise<{ commit: string | null; memory: Memory }> {
  const commit = (await remote.refs(REF)).get(REF) ?? null;
  if (commit) await remote.fetchCommit(commit);
  const text = commit && (await remote.repository.read(commit, PATH));
  const known = Memory.safeParse(JSON.parse(text || "null")).data;
  return { commit, memory: known ?? { v: 1, stack: [], patterns: [], decisions: [], quoted: {} } };
}
