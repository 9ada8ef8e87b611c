import type { OutputOf } from "../../domain/outputs.ts";
import type { Task } from "../../domain/plan.ts";
import type { Lab } from "../../proof/lab.ts";
import type { Edit, Repository } from "../../workspace/repository.ts";
import { latest, worksOf } from "../shared/lookups.ts";
import type { StepContext } from "../step.ts";

/** What QA works on. */
export interface View {
  /** The head, without the developer's changes to tests and with QA's own from its last round. */
  tree: string;
  /** The head, without QA's tests for this batch. */
  bare: string;
  /** Files in `bare`. QA may write none of them. */
  taken: Set<string>;
  ownFiles: string[];
  /** The developer's changes to source and documentation. */
  diff: string;
}

export async function blindView({ repository, state, unit }: StepContext, lab: Lab, tasks: Task[]): Promise<View> {
  const works = worksOf(state, tasks);
  const from = works[0]?.from ?? state.head;
  const changed = works.flatMap(({ files }) => files);
  const hidden = changed.filter((path) => lab.sideOf(path) === "tests");
  const shown = changed.filter((path) => lab.sideOf(path) === "source" || lab.sideOf(path) === "docs");
  const original = await repository.files(from);

  const accepted = unit.accepted?.kind === "verification" ? unit.accepted.files : [];
  const saved = latest(unit, "verification")?.files ?? [];
  const theirs = await takenOver(repository, state.head, accepted, saved);
  const committed = accepted.filter(({ path }) => !theirs.has(path));
  const own = saved.filter(({ path }) => !theirs.has(path));
  const bare = await repository.edit(
    state.head,
    committed.map(({ path }): [string, Edit] => [path, null]),
  );
  const tree = await repository.edit(bare, [
    ...hidden.map((path): [string, Edit] => [path, original.get(path) ?? null]),
    ...own.map(({ path, content }): [string, Edit] => [path, content]),
  ]);
  return {
    tree,
    bare,
    taken: new Set([...(await repository.files(bare)).keys(), ...hidden, ...theirs]),
    ownFiles: own.map(({ path }) => path),
    diff: shown.length > 0 ? await repository.diff(from, state.head, { paths: shown }) : "",
  };
}

type Written = OutputOf<"verification">["files"];

/** QA's paths that someone else has edited, deleted or created since. What the head has there stands. */
async function takenOver(
  repository: Repository,
  head: string,
  committed: Written,
  saved: Written,
): Promise<Set<string>> {
  const asQaLeftIt = await repository.edit(head, [
    ...saved.map(({ path }): [string, Edit] => [path, null]),
    ...committed.map(({ path, content }): [string, Edit] => [path, content]),
  ]);
  return new Set((await repository.changes(asQaLeftIt, head)).map(({ path }) => path));
}
