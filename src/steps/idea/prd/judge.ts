import { isDeepStrictEqual } from "node:util";
import type { Prd } from "../../../domain/outputs/documents.ts";
import { repeated } from "../../../expert/judging/citations.ts";
import { type Judgement, passUnless } from "../../../expert/step.ts";
import { documentOf } from "../../../pipeline/documents.ts";
import type { State } from "../../../pipeline/state.ts";
import { count } from "../../../text/wording.ts";

/** Tests that were written for an id must never come to count for other words under it. */
export function judgePrd({ requirements }: Prd, state: Pick<State, "documents" | "plan">): Judgement {
  const before = new Map(documentOf(state, "prd")?.requirements.map((each) => [each.id, each]));
  const planned = new Set(state.plan?.tasks.flatMap(({ criteria }) => criteria.map(({ requirement }) => requirement)));
  const faults = [
    ...repeated(requirements.map(({ id }) => id)).map((id) => `${id} is used twice.`),
    ...requirements
      .filter((each) => planned.has(each.id) && !isDeepStrictEqual(before.get(each.id), each))
      .map(({ id }) => `${id} has been planned for, so it keeps its words. Give the changed requirement a new id.`),
  ];
  return passUnless(faults, count(requirements.length, "requirement"), "The PRD's ids are not sound");
}
