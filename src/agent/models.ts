import { Problem } from "../domain/errors/problem.ts";
import type { Expert } from "../domain/gate.ts";
import { Effort, TIERS, type Tier, USUAL } from "../settings/experts.ts";
import { KNOWN_PRICES, priceOf } from "../settings/prices.ts";
import { SETTINGS_PATH, type Settings } from "../settings/schema.ts";
import type { ModelChoice } from "./budget.ts";
import { connect, defaultProvider, type Model, type ModelAccess } from "./client.ts";
import { PROVIDERS } from "./providers/index.ts";
import type { Provider } from "./providers/provider.ts";

/** The one that the settings name, else the default, unless the tier's model is plainly another maker's. */
function providerOf(access: ModelAccess, settings: Settings, tier: Tier): Provider {
  const named = settings.providers[tier];
  if (named) return PROVIDERS[named];
  const usual = defaultProvider(access);
  const id = settings.models[tier] ?? "";
  // It may be behind a gateway, which a key that happens to be set must not lead round.
  if (Object.hasOwn(settings.prices, id)) return usual;
  return [usual, ...Object.values(PROVIDERS)].find(({ maker }) => maker.ids.test(id)) ?? usual;
}

/** The keys that a job would need, if it had these. */
export function keysNeeded(settings: Settings, given: string[]): string[] {
  const env = Object.fromEntries(given.map((key) => [key, "set"]));
  return [...new Set(TIERS.flatMap((tier) => providerOf({ env }, settings, tier).key ?? []))];
}

/** Connects to the provider of every tier, so that a missing key is found before anything is spent. */
export function connectTiers(access: ModelAccess, settings: Settings): Record<Tier, { model: Model; id: string }> {
  const models = new Map<Provider, Model>();
  const reach = (tier: Tier) => {
    const provider = providerOf(access, settings, tier);
    const model = models.get(provider) ?? connect(access, provider);
    models.set(provider, model);
    return { model, id: settings.models[tier] ?? provider.maker.models[tier] };
  };
  return { cheap: reach("cheap"), standard: reach("standard"), capable: reach("capable") };
}

/** How a step departs from what its expert usually gets. The settings outrank it. */
export interface Sizing {
  atMost?: Tier;
  thinksHarder?: boolean;
}

/** Each retry goes one tier up. Past the top tier it raises the effort. */
export function chooseModel(
  tiers: ReturnType<typeof connectTiers>,
  settings: Settings,
  expert: Expert,
  retries: number,
  { atMost = "capable", thinksHarder = false }: Sizing = {},
): { model: Model; choice: ModelChoice } {
  const [usualTier, usualEffort] = USUAL[expert];
  const set = settings.experts[expert];
  const sized = Math.min(TIERS.indexOf(usualTier), TIERS.indexOf(atMost));
  const rung = (set?.tier ? TIERS.indexOf(set.tier) : sized) + retries;
  // The cheap model's thinking costs next to nothing, so it does more of it in a dearer one's place.
  const isHarder = !set?.effort && (thinksHarder || (rung === 0 && !set?.tier && usualTier !== "cheap"));
  const raised = Number(isHarder) + Math.max(0, rung - (TIERS.length - 1));
  const { model, id } = tiers[TIERS[rung] ?? "capable"];
  const effort = Effort.options[Effort.options.indexOf(set?.effort ?? usualEffort) + raised] ?? "max";
  const price = priceOf(id, new Map(Object.entries({ ...KNOWN_PRICES, ...settings.prices })));
  if (!price) {
    const fix = `Add it under prices in ${SETTINGS_PATH}, with input, output, cacheWrite and cacheRead in dollars for a million tokens.`;
    throw new Problem("settings", `The price of the model ${id} is not known, so its spend cannot be capped.`, fix);
  }
  return { model, choice: { id, effort, price } };
}
