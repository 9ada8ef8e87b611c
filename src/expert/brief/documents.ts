import { documentPath } from "../../domain/folders.ts";
import { documentOf } from "../../pipeline/documents.ts";
import type { AddedPrompt, StepContext } from "../step.ts";
import type { Section } from "./brief.ts";

// What a run's documents add to the conversations that come after them.

/** `given` are the sections that the brief already has, of which some may be whole documents. */
export function documentSummaries({ state, unit, expert, settings }: StepContext, given: Section[]): Section[] {
  const whole = new Set(given.map(([, content]) => content));
  const summaries = [...state.documents]
    .filter(([step, document]) => step !== unit.key && !whole.has(document))
    .map(([step, { summary }]) => ({ report: documentPath(step), summary }));
  const tasks = state.plan?.tasks.filter(({ id }) => unit.tasks.includes(id)) ?? [];
  const served = new Set(tasks.flatMap(({ criteria }) => criteria.map(({ requirement }) => requirement)));
  const ui = expert === "frontend-developer" ? documentOf(state, "ui") : undefined;
  const screens = ui?.screens.filter(({ requirements }) => requirements.some((id) => served.has(id)));
  const design = tasks.length > 0 ? documentOf(state, "design") : undefined;
  return [
    ["documents", summaries],
    ["screens", ui && { ...ui, kind: undefined, summary: undefined, screens: screens?.length ? screens : ui.screens }],
    ["how_the_product_starts", design && (settings.product ?? design.product)],
  ];
}

/** What is added to a step's prompt when it builds from a PRD. */
export function promptsForProduct({ state, unit, expert }: StepContext): AddedPrompt[] {
  if (expert === "frontend-developer" || expert === "backend-developer" || expert === "devops") return [expert];
  if (!documentOf(state, "prd")) return [];
  return unit.step === "plan" ? ["scrum-master"] : unit.step === "qa" ? ["qa-tester-product"] : [];
}
