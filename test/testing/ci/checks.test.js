import { expect, test } from "vitest";
import { forOwnMachine, readRecipe } from "../../../src/testing/recipe/read.ts";
import { CI, job, read, texts, viewOf, workflow, x } from "./support.js";

const scripts = {
  test: "jest",
  schema: "node schema.js",
  readme: "node readme.js",
  build: "tsup",
  lint: "eslint --fix .",
  "lint:fix": "eslint --fix .",
  "lint:js": "eslint .",
  types: "node write-types.js",
};
const FILES = { "package.json": { scripts }, "go.mod": "module a" };
const DIFF = "git diff --exit-code";
const fates = ({ checks, leftOut }) => [...checks, ...leftOut].map((one) => `${one.kind ?? one.reason}: ${one.text}`);

test.for([
  [
    ["npm run schema", "npm run readme", DIFF],
    ["generate: npm run schema", "generate: npm run readme"],
  ],
  [["npm run lint:fix", DIFF], ["generate: npm run lint:fix"]],
  [["go mod tidy", DIFF], ["generate: go mod tidy"]],
  [
    ["npm run lint", DIFF],
    ["lint: npm run lint", "generate: npm run lint"],
  ],
  [
    ["npm run types", DIFF],
    ["types: npm run types", "generate: npm run types"],
  ],
  [
    ["npm run lint:js", DIFF],
    ["lint: npm run lint:js", `unwritten: ${DIFF}`],
  ],
  [
    ["rm -rf gen", "npm run schema", DIFF],
    ["generate: npm run schema", "prepares: rm -rf gen"],
  ],
  [
    [DIFF, "npm run schema"],
    ["lint: npm run schema", `unwritten: ${DIFF}`],
  ],
  [["npx cspell '**'"], ["lint: npx cspell '**'"]],
  [["npm run lint:fix"], ["lint: npm run lint:fix"]],
  [["! grep -r TODO src", "if [ -f a ]; then echo done; fi"], ["lint: ! grep -r TODO src"]],
  [
    ["npm run build", "node dist/a.js"],
    ["build: npm run build", "lint: npm run build; node dist/a.js"],
  ],
  [
    ["tsc --noEmit -p a", "tsc --noEmit -p b"],
    ["types: tsc --noEmit -p a", "types: tsc --noEmit -p b"],
  ],
  [
    ["npm audit", "pip install sphinx"],
    ["network: npm audit", "prepares: pip install sphinx"],
  ],
  [["npx jest --ci"], ["tests: npx jest --ci"]],
  [[{ run: "npx knip", "continue-on-error": true }], ["optional: npx knip"]],
  [['test "$GITHUB_REF" = a'], ['expression: test "$GITHUB_REF" = a']],
])("each of %j is run or listed, and the tests are made ready as before", async ([steps, expected]) => {
  const recipe = await read({ test: job(["npm test"]), checks: job(steps) }, FILES);
  expect(fates(recipe)).toEqual(expected);
  expect([recipe.test, recipe.setup, recipe.prepare].map(texts)).toEqual([["npm test"], [], []]);
});

test("so are the steps after the tests, those of every cell, and another job's form of a check", async () => {
  const jobs = {
    test: job(["npm run schema", "npm test", "npx size-limit", DIFF]),
    cells: job([`npx ${x("matrix.tool")}`], { strategy: { matrix: { tool: ["eslint .", "knip"] } } }),
    again: job(["npx eslint . --quiet"]),
  };
  const recipe = await read(jobs, FILES);
  expect(texts(recipe.prepare)).toEqual(["npm run schema"]);
  expect(fates(recipe)).toEqual([
    "generate: npm run schema",
    "generate: npx size-limit",
    "lint: npx eslint .",
    "lint: npx knip",
    "variant: npx eslint . --quiet",
  ]);
});

test("a step of no known kind does not displace the linter, and is listed where there is no sandbox", async () => {
  const jobs = { test: job(["npm test", "npx cspell ."]) };
  const recipe = await readRecipe(
    viewOf({ "package.json": { scripts: { test: "jest", lint: "xo" } }, [CI]: workflow(jobs) }),
    {},
  );
  expect(fates(recipe)).toEqual(["lint: npx cspell .", "lint: npm run lint"]);
  expect(fates(forOwnMachine(recipe))).toEqual(["lint: npm run lint", "sandbox: npx cspell ."]);
});

test("a script that only asks a registry is listed, whatever its name", async () => {
  const files = { "package.json": { scripts: { "lint:packages": "pnpm dedupe --check", test: "jest" } } };
  const { checks, leftOut } = await read({ lint: job(["pnpm lint:packages"]), unit: job(["pnpm test"]) }, files);
  expect([checks, leftOut]).toMatchObject([[], [{ text: "pnpm lint:packages", reason: "network" }]]);
});
