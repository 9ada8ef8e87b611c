import type { Product } from "../../domain/product.ts";
import { documentOf } from "../../pipeline/documents.ts";
import type { State } from "../../pipeline/state.ts";
import type { Settings } from "../../settings/schema.ts";

/** How to start this run's product, if anyone has said. */
export function productOf(state: State, settings: Settings): Product | undefined {
  return settings.product ?? documentOf(state, "design")?.product;
}
