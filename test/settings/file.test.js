import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings/parse.ts";

const load = (yml, yaml) =>
  loadSettings(async (path) => ({ ".github/dev-genius.yml": yml, ".github/dev-genius.yaml": yaml })[path] ?? null);
const CAP = "budget:\n  stepDollars: 2\n";

test.for([
  [CAP, null],
  [null, CAP],
])("settings are read under either ending: %j, %j", async ([yml, yaml]) => {
  expect((await load(yml, yaml)).budget.stepDollars).toBe(2);
});

test("a mistake names the file that holds it, and two files are refused", async () => {
  await expect(load(null, "budgte: 2")).rejects.toThrow(".github/dev-genius.yaml");
  await expect(load(CAP, CAP)).rejects.toThrow("Both .github/dev-genius.yml and .github/dev-genius.yaml exist.");
});
