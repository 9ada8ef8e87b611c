import type { Contradiction } from "../../domain/outputs/outputs.ts";
import { quotesFrom } from "../../expert/judging/citations.ts";
import { type Judgement, sendBack } from "../../expert/step.ts";

/** Gate 3, given the text of each source that is cited. Dangling references are found before the expert is asked. */
export function judgeDocs(contradictions: Contradiction[], sources: Map<string, string>): Judgement {
  const uncited = contradictions
    .flatMap(({ first, second }) => [first, second])
    .filter(({ source, quote }) => !quotesFrom(sources.get(source) ?? "")(quote))
    .map(
      ({ source, quote }) =>
        `"${quote}" is not in ${source}. Quote one unbroken run of its words, or withdraw the claim.`,
    );
  if (uncited.length > 0) return sendBack("RETRY", "A reported contradiction is not backed by its quotations", uncited);
  if (contradictions.length === 0) return { kind: "pass", summary: "No dangling reference and no contradiction" };

  const reasons = contradictions.map(
    ({ first, second, why }) =>
      `${first.source} says "${first.quote}", but ${second.source} says "${second.quote}". ${why}`,
  );
  // A new plan brings a new architecture with it.
  const signal = contradictions.some(({ owner }) => owner === "plan") ? "PLAN_CONFLICT" : "ARCH_CONFLICT";
  return sendBack(signal, "The documents contradict each other", reasons);
}

/**
 * A writer's later word wins. `later` is their feedback and the parts of the plan that follow from it; `earlier` is what
 * had been asked for and built before they spoke.
 */
export function isOverruled({ first, second }: Contradiction, words: Record<"earlier" | "later", string>): boolean {
  const [isEarlier, isLater] = [quotesFrom(words.earlier), quotesFrom(words.later)];
  const overrules = (winner: string, loser: string): boolean => isLater(winner) && isEarlier(loser) && !isLater(loser);
  return overrules(first.quote, second.quote) || overrules(second.quote, first.quote);
}

/** Every string in a document, so that a quotation is found however the brief laid it out. */
export function textOf(document: unknown): string {
  if (typeof document !== "object" || document === null) return `${document ?? ""}`;
  return Object.values(document).map(textOf).join("\n");
}
