import type { Fact } from "../../domain/outputs/outputs.ts";
import { at } from "../../domain/outputs/plan.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { code, fence, inline } from "../../text/escape.ts";

export function verdictLine({ outcome }: Unit): string {
  if (outcome?.kind !== "verdict") return "**Not judged.**";
  const { verdict } = outcome;
  const line = `**${verdict.passed ? "Passed" : "Rejected"}** for ${code(verdict.subject.slice(0, 16))}: ${inline(verdict.summary)}`;
  return verdict.passed ? line : `${line}\n\n${fence(verdict.reasons.join("\n\n"))}`;
}

/** A heading and its items, or nothing when there are none. The items are already safe. */
export function listed(heading: string, items: string[] | undefined): string {
  return items?.length ? `## ${heading}\n\n${items.map((item) => `- ${item}`).join("\n")}` : "";
}

export function factLine(fact: Fact): string {
  return `${inline(fact.text)} (${code(at(fact))})`;
}

/** An index of the pages `<unit>.md`, for a step that runs more than once. */
export function unitIndex(state: State, ...steps: string[]): string {
  const units = [...state.units.values()].filter((unit) => steps.includes(unit.step) && unit.latest);
  return units
    .map(({ key, verdict }) => `- [${key}](${key}.md): ${inline(verdict?.summary ?? "not judged")}`)
    .join("\n");
}
