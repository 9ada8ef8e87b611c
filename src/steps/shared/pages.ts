import { page } from "../../blackboard/pages.ts";
import type { Fact } from "../../domain/outputs/outputs.ts";
import { at } from "../../domain/outputs/plan.ts";
import type { Pages } from "../../expert/step.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { code, fence, inline } from "../../text/escape.ts";
import { bullets, type Part } from "../../text/wording.ts";

export function verdictLine({ outcome }: Unit): string {
  if (outcome?.kind !== "verdict") return "**Not judged.**";
  const { verdict } = outcome;
  const line = `**${verdict.passed ? "Passed" : "Rejected"}** for ${code(verdict.subject.slice(0, 16))}: ${inline(verdict.summary)}`;
  return verdict.passed ? line : `${line}\n\n${fence(verdict.reasons.join("\n\n"))}`;
}

/** A heading and its items, or nothing when there are none. `line` makes an item safe. */
export function listed<Item>(heading: string, items: Item[] | undefined, line: (item: Item) => string): string {
  return items?.length ? `## ${heading}\n\n${bullets(items.map((item) => line(item)))}` : "";
}

export function linksTo(heading: string, pages: Record<string, string>): string {
  return listed(heading, Object.keys(pages), (path) => `[${path}](${path})`);
}

/** The one page of a step that runs once. */
export function verdictPage(title: string, unit: Unit, ...sections: Part[]): Pages {
  return { index: page(title, verdictLine(unit), ...sections) };
}

export function factLine(fact: Fact): string {
  return `${inline(fact.text)} (${code(at(fact))})`;
}

/** For `steps` that run more than once: the unit's page, and an index of all such pages. */
export function unitPages(title: string, state: State, unit: Unit, sections: Part[], steps = [unit.step]): Pages {
  const units = [...state.units.values()].filter(({ step, latest }) => steps.includes(step) && latest);
  const links = units.map(({ key, verdict }) => `[${key}](${key}.md): ${inline(verdict?.summary ?? "not judged")}`);
  const own = verdictPage(unit.key, unit, ...sections).index;
  return { index: page(title, bullets(links)), others: { [`${unit.key}.md`]: own } };
}
