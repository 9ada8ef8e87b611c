import { recallLessons } from "../../blackboard/memory.ts";
import { SPECIALISTS } from "../../domain/gate.ts";
import { withFields } from "../../domain/lists.ts";
import { filesOf } from "../../domain/outputs/plan.ts";
import { lessonsFor } from "../../pipeline/lessons.ts";
import type { StepContext } from "../step.ts";
import type { Section } from "./brief.ts";

const READERS: string[] = ["developer", ...SPECIALISTS, "analyst"];

/** What maintainers have corrected before in the files that a developer or a reviewer has before it. */
export async function lessonSections({
  remote,
  repository,
  state,
  unit,
  expert = "",
}: StepContext): Promise<Section[]> {
  const { kept } = READERS.includes(expert) ? await recallLessons(remote) : { kept: [] };
  if (kept.length === 0) return [];
  const planned = state.plan?.tasks.filter(({ id }) => unit.tasks.includes(id)).flatMap(filesOf) ?? [];
  const files = planned.length > 0 ? planned : await repository.changedPaths(state.base.sha, state.head);
  return [["rules_from_maintainers_earlier_reviews", withFields(lessonsFor(kept, files), "text", "paths")]];
}
