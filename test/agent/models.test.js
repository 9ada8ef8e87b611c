import { expect, test } from "vitest";
import { chooseModel } from "../../src/agent/models.ts";
import { KNOWN_PRICES } from "../../src/settings/prices.ts";
import { Settings } from "../../src/settings/schema.ts";

test("each retry goes a tier up, then raises the effort", () => {
  const choices = [0, 1, 2, 3, 4, 9].map((retries) => chooseModel(Settings.parse({}), "doc-validator", retries));
  expect(choices.map(({ id, effort }) => `${id} ${effort}`)).toEqual([
    "claude-haiku-5-5 medium",
    "claude-sonnet-5-6 medium",
    "claude-opus-5-6 medium",
    "claude-opus-5-6 high",
    "claude-opus-5-6 xhigh",
    "claude-opus-5-6 max",
  ]);
  expect(choices[1].price).toEqual(KNOWN_PRICES["claude-sonnet-5-6"]);
});

test("a price in the settings wins", () => {
  const price = { input: 1, output: 1, cacheWrite: 1, cacheRead: 1 };
  expect(chooseModel(Settings.parse({ prices: { "claude-sonnet-5-6": price } }), "developer", 0).price).toEqual(price);
});

test("a model with no price is a problem in the settings", () => {
  const settings = Settings.parse({ models: { standard: "other" } });
  expect(() => chooseModel(settings, "developer", 0)).toThrow(expect.objectContaining({ kind: "settings" }));
});
