import type { Expert } from "../domain/gate.ts";
import { Problem } from "../domain/problem.ts";
import { Effort, KNOWN_PRICES, type Price, SETTINGS_PATH, type Settings, TIERS } from "../settings/schema.ts";
import { REGIONAL_PREMIUM } from "./platforms/platform.ts";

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
    throw new Problem(
      "settings",
      `The price of the model ${id} is not known, so its spend cannot be capped.`,
      `Add it under prices in ${SETTINGS_PATH}, with input, output, cacheWrite and cacheRead in dollars for a million tokens.`,
    );
  }
  return { id, effort, price };
}

/** Bedrock's id for a model, such as `eu.anthropic.claude-sonnet-5-6`, takes that model's price unless it has its own. */
function priceOf(id: string, prices: Map<string, Price>): Price | undefined {
  const [, scope, model = id] = /^([a-z]+)\.anthropic\.(.+)$/.exec(id) ?? [];
  const listed = prices.get(model);
  return prices.get(id) ?? (listed && scalePrice(listed, scope === "global" ? 1 : REGIONAL_PREMIUM));
}

export function scalePrice(price: Price, factor: number): Price {
  const scale = ({ input, output, cacheWrite, cacheRead }: Price): Price => ({
    input: input * factor,
    output: output * factor,
    cacheWrite: cacheWrite * factor,
    cacheRead: cacheRead * factor,
  });
  return { ...scale(price), ...(price.long && { long: { over: price.long.over, ...scale(price.long) } }) };
}
