import { expect, test } from "vitest";
import { Recipe } from "../../../src/domain/outputs/recipe.ts";
import { CI, job, read, x } from "./support.js";

test("reads a whole job, and names the source of each entry", async () => {
  const steps = [
    { uses: "actions/checkout@v4" },
    { uses: "actions/setup-node@v4", with: { "node-version": x("matrix.node") } },
    "sudo apt-get update && sudo apt-get install -y libvips-dev",
    "npm ci\nnpm install --no-save left-pad",
    "npm run lint\nnpm run build",
    { name: "Test", run: "npm test", env: { TZ: "Asia/Tokyo" } },
    { uses: "codecov/codecov-action@v5" },
    "npm run ship",
  ];
  const scripts = { lint: "eslint .", build: "tsc", test: "vitest run", ship: "npm run build && npm publish" };
  const strategy = { matrix: { node: [20, 22, "nightly"], os: ["windows-latest", "ubuntu-latest"] } };
  const recipe = await read(
    { unit: job(steps, { strategy, "runs-on": x("matrix.os"), env: { MODE: "strict" } }) },
    { "package.json": { scripts } },
  );
  const at = (step) => ({ kind: "ci", file: CI, place: step ? `job unit, step ${step}` : "job unit" });
  const command = (text, step) => ({ text, dir: ".", source: at(step) });
  expect(Recipe.parse(recipe)).toEqual({
    toolchains: [{ name: "node", version: "22", source: at(2) }],
    packages: [{ name: "libvips-dev", source: at(3) }],
    services: [],
    variables: [{ name: "MODE", value: "strict", source: at() }],
    setup: [command("npm install --no-save left-pad", 4)],
    prepare: [{ ...command("npm run build", 5), isBuild: true }],
    test: [command("TZ=Asia/Tokyo npm test", '"Test"')],
    checks: [
      { ...command("npm run lint", 5), kind: "lint" },
      { ...command("npm run build", 5), kind: "build" },
    ],
    leftOut: [{ text: "npm run ship", reason: "publishes", source: at(8) }],
  });
});
