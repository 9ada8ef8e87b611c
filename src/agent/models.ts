import { Problem } from "../domain/errors/problem.ts";
import type { Expert } from "../domain/gate.ts";
import { Effort, TIERS } from "../settings/experts.ts";
import { KNOWN_PRICES, type Price, priceOf } from "../settings/prices.ts";
import { SETTINGS_PATH, type Settings } from "../settings/schema.ts";

export interface ModelChoice {
  id: string;
  effort: Effort;
  price: Price;
}

/** Each retry goes one tier up. Past the top tier it raises the effort. */
export function chooseModel(settings: Settings, expert: Expert, retries: number): ModelChoice {
  const configured = settings.experts[expert];
  const rung = TIERS.indexOf(configured.tier) + retries;
  const pastTop = Math.max(0, rung - (TIERS.length - 1));
  const id = settings.models[TIERS[rung] ?? "capable"];
  const effort = Effort.options[Effort.options.indexOf(configured.effort) + pastTop] ?? "max";
  const price = priceOf(id, new Map(Object.entries({ ...KNOWN_PRICES, ...settings.prices })));
  if (!price) {
    const fix = `Add it under prices in ${SETTINGS_PATH}, with input, output, cacheWrite and cacheRead in dollars for a million tokens.`;
    throw new Problem("settings", `The price of the model ${id} is not known, so its spend cannot be capped.`, fix);
  }
  return { id, effort, price };
}
