import { expect, test } from "vitest";
import { recipeFor } from "../../../src/testing/recipe/find.ts";
import { forOwnMachine, readRecipes } from "../../../src/testing/recipe/read.ts";
import { CI, job, read, texts, viewOf, workflow, x } from "./support.js";

const NODE = { "package.json": { scripts: { test: "jest" } } };
const before = (step, files) => read({ test: job([step, "npm test"]) }, { ...NODE, ...files });

test.each([
  ["./mvnw -B verify deploy", "publishes"],
  ["./gradlew build publish", "publishes"],
  ["./gradlew assemble publishToSonatype", "publishes"],
  ["./ci/test.sh", "publishes"],
  [{ uses: "./act", env: { KEY: x("secrets.KEY") } }, "secret"],
])("%j is never run", async (step, reason) => {
  const recipe = await before(step, {
    mvnw: "",
    gradlew: "",
    "ci/test.sh": "jest\nsh ci/after.sh",
    "ci/after.sh": '"$(dirname "$0")/last.sh"',
    "ci/last.sh": "sh ci/after.sh\nnpm publish",
    "act/action.yml": { runs: { using: "composite", steps: [{ run: "node a.js", shell: "bash" }] } },
  });
  expect(recipe).toMatchObject({ leftOut: [{ reason }], test: [{ text: "npm test" }], prepare: [], checks: [] });
});

test.each([
  ["cmake --install build", "", false],
  ["cmake -B build -DCMAKE_INSTALL_PREFIX=$HOME/.local", "", false],
  ["make build", "cp a ~/.local/bin", false],
  ["make build", "git config --global user.name a", false],
  ["make build", "echo a >> ~/.profile", false],
  ["make build", "cc -g -I/usr/include a.c", true],
  ["cmake --build build", "", true],
])("%s (%s) runs on a person's machine: %s", async (step, line, runs) => {
  const recipe = await before(step, { Makefile: `build:\n\tcc b.c\n\t${line}\n` });
  const { prepare, checks } = forOwnMachine(recipe);
  expect(texts(recipe.prepare)).toEqual([step]);
  expect(texts([...prepare, ...checks])).toEqual(runs ? [step, step] : []);
});

test("only a run with no sandbox on a person's machine goes without CI's steps", async () => {
  const recipe = await before("psql -c 'DROP DATABASE a'");
  expect([true, false].map((isExposed) => recipeFor({ isExposed }, recipe).prepare.length)).toEqual([0, 1]);
});

test.each([
  [{ DATABASE_URL: "postgres://a:b@localhost:5433/c" }, [5433]],
  [{ CACHE: "redis://127.0.0.1/0", PGHOST: "localhost", DB_PORT: "3307" }, [6379, 5432, 3307]],
  [{ SITE: "https://example.com:8443" }, undefined],
])("the loopback ports of %j are closed in every recipe", async (env, ports) => {
  const jobs = { test: job(["docker compose up -d", { run: "npm test", env }]) };
  for (const recipe of await readRecipes(viewOf({ ...NODE, [CI]: workflow(jobs) }), {}))
    expect(recipe.servicePorts).toEqual(ports);
});
