import { isEntry } from "../../conventions/changelog/entry.ts";
import { FORMATS } from "../../conventions/guidance/formats.ts";
import type { ExtraFile } from "../../domain/outputs/draft.ts";
import { filesOf, type Task } from "../../domain/outputs/plan.ts";
import { authorOf } from "../../expert/judging/authors.ts";
import { generatedFiles, planOf } from "../../expert/lookups.ts";
import { isSensitive, soundsSensitive } from "../../pipeline/stakes.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { shapesAPage } from "../../quality/pages/servers.ts";
import { languageOf } from "../../syntax/languages/index.ts";
import { knownFile } from "../../testing/ecosystems/index.ts";
import type { Side } from "../../testing/testbed.ts";
import { isUnder } from "../../testing/view.ts";

const MOST = 3;
/** By its name it sets up a tool or a build, or says who may do what. */
const NOT_ORDINARY =
  /(^|\/)(\.|(build\.rs|(gulp|grunt|nox|mage)file\.\w+|licen[cs]e|copying|codeowners|security\.md)($|[.-][^/]*$))|\.conf(ig)?\.\w+$|\.gradle(\.kts)?$|\p{C}/iu;

/** What the unit's earlier attempts were granted. */
export function extraFilesOf({ accepted, draft }: Unit): ExtraFile[] {
  const all = [...((accepted?.kind === "work" && accepted.extraFiles) || []), ...(draft?.extraFiles ?? [])];
  return [...new Map(all.map((file) => [file.path, file])).values()];
}

export interface Wanted {
  path: string;
  side: Side;
  /** Vendored or generated. */
  isLeftOut: boolean;
}

/** Why a task may not have a file that its plan does not list. Null if that is plainly harmless. */
export function harmOf(state: State, task: Task, granted: number, { path, side, isLeftOut }: Wanted): string | null {
  const { tasks, changedExpectations, harnessChanges } = planOf(state);
  const { history, spec } = state.scan ?? {};
  const finished = state.batches.flatMap((batch) => (batch.checkpoint ? batch.tasks : []));
  const held = (id: string): string[] =>
    [...state.units.values()]
      .flatMap((unit) => (unit.tasks.includes(id) ? extraFilesOf(unit) : []))
      .map(({ path }) => path);
  const owner = tasks.find(
    (other) =>
      other.id !== task.id && !finished.includes(other.id) && [...filesOf(other), ...held(other.id)].includes(path),
  );
  const isOrdinary =
    side !== "harness" &&
    (side !== "source" || languageOf(path) !== undefined || shapesAPage(path)) &&
    !NOT_ORDINARY.test(path) &&
    Object.keys(knownFile(path)).length === 0 &&
    !FORMATS.some(({ name }) => name.test(path));
  const harms: [unknown, string][] = [
    [isLeftOut || generatedFiles(state).includes(path), "It is vendored or generated."],
    [!isOrdinary, "It is not ordinary source, a test or documentation."],
    [spec && (path === spec.ref.path || isUnder(path, spec.ref.path)), "It is part of the spec."],
    [history?.changelog && isEntry(history.changelog, path), "Another task writes the changelog's entry."],
    [owner, `It belongs to ${owner?.id}, which is not finished.`],
    [authorOf(state, path).byQa, "QA wrote it."],
    // Or the task would come by an approval that was given to another.
    [
      [...changedExpectations, ...harnessChanges].some(({ file }) => file === path),
      "Its changes were approved for another task.",
    ],
    // Gate 2 and the models were chosen by the plan's files.
    [
      side === "source" && soundsSensitive(path) && !isSensitive(state, [task]),
      "It is sensitive code, which the task was not planned to touch.",
    ],
    [granted >= MOST, `The task already has ${MOST} files beyond its plan.`],
  ];
  return harms.find(([holds]) => holds)?.[1] ?? null;
}
