import { build } from "esbuild";
import { expect, test } from "vitest";
import { chooseModel, connectTiers, keysNeeded } from "../../src/agent/models.ts";
import { KNOWN_PRICES } from "../../src/settings/prices.ts";
import { Settings } from "../../src/settings/schema.ts";

const ANTHROPIC = { ANTHROPIC_API_KEY: "dummy-key" };
const OPENAI = { OPENAI_API_KEY: "dummy-key" };
const BOTH = { ...ANTHROPIC, ...OPENAI };
const FREE = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 };

const choose = (settings, ...rest) => chooseModel(connectTiers({ env: BOTH }, settings), settings, ...rest).choice;

test("each retry goes a tier up, then raises the effort", () => {
  const choices = [0, 1, 2, 3, 4, 9].map((retries) => choose(Settings.parse({}), "doc-validator", retries));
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
  expect(choose(Settings.parse({ prices: { "claude-sonnet-5-6": price } }), "developer", 0).price).toEqual(price);
});

test("a model with no price is a problem in the settings", () => {
  const settings = Settings.parse({ models: { standard: "other" } });
  expect(() => choose(settings, "developer", 0)).toThrow(expect.objectContaining({ kind: "settings" }));
});

test.each([
  [BOTH, {}, "Anthropic claude-sonnet-5-6, Anthropic claude-opus-5-6"],
  [{ ...OPENAI, ANTHROPIC_API_KEY: " " }, {}, "OpenAI gpt-6.2-sol, OpenAI gpt-6.3-astra"],
  [BOTH, { providers: { capable: "openai" } }, "Anthropic claude-sonnet-5-6, OpenAI gpt-6.3-astra"],
  [BOTH, { models: { standard: "gpt-6.1-terra" } }, "OpenAI gpt-6.1-terra, Anthropic claude-opus-5-6"],
  [
    { OPENAI_BASE_URL: "http://localhost:1/v1" },
    { models: { standard: "a", capable: "b" } },
    "localhost:1 a, localhost:1 b",
  ],
  [BOTH, { models: { capable: "gpt-5" }, prices: { "gpt-5": FREE } }, "Anthropic claude-sonnet-5-6, Anthropic gpt-5"],
])("with %j and %j, the upper tiers are %s", (env, given, expected) => {
  const { standard, capable } = connectTiers({ env }, Settings.parse(given));
  expect([standard, capable].map(({ model, id }) => `${model.advice.name} ${id}`).join(", ")).toBe(expected);
});

test("a tier whose maker has no key is found before any request, on a machine and among a repository's secrets", () => {
  const mixed = Settings.parse({ models: { capable: "gpt-6.3-astra" } });
  expect(() => connectTiers({ env: ANTHROPIC }, mixed)).toThrow("No OpenAI API key");
  expect(keysNeeded(mixed, ["ANTHROPIC_API_KEY"])).toEqual(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]);
  expect(keysNeeded(Settings.parse({}), ["OPENAI_API_KEY"])).toEqual(["OPENAI_API_KEY"]);
});

test("no provider's SDK is loaded until a model is called", async () => {
  const entryPoints = ["src/agent/loop.ts", "src/agent/models.ts"];
  const options = { bundle: true, packages: "external", platform: "node", format: "esm", outdir: "unwritten" };
  const { inputs } = (await build({ entryPoints, ...options, write: false, metafile: true })).metafile;
  const loaded = new Set(entryPoints);
  for (const file of loaded)
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === "import-statement") loaded.add(path);
  expect(loaded).toContain("src/agent/providers/openai.ts");
  expect([...loaded].filter((path) => /^(openai|@anthropic-ai|@aws-sdk|google-)/.test(path))).toEqual([]);
});
