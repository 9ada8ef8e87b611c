import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { dump, load } from "js-yaml";
import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { cleanEnv, makeRepo } from "../support/repos.js";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");

test("no shipped workflow may fetch an identity token", () => {
  const jobs = readdirSync(join(root, "workflows")).flatMap((name) =>
    Object.values(load(read(`workflows/${name}`)).jobs),
  );
  expect(jobs.filter(({ permissions = {} }) => "id-token" in permissions)).toEqual([]);
});

test("the step workflow passes actionlint with each snippet of the models page", async (context) => {
  needs(context, "actionlint");
  const workflows = [...read("docs/models.md").matchAll(/```yaml\n(.*?)```/gs)].map(([, snippet], index) => {
    const { permissions, steps } = load(snippet);
    // That key is newer than actionlint's schema.
    const { "cache-mode": _, ...workflow } = load(read("workflows/dev-genius-step.yml"));
    delete workflow.jobs.scan["cache-mode"];
    Object.assign(workflow.jobs.step.permissions, permissions);
    workflow.jobs.step.steps.splice(-1, 1, ...steps);
    return [`.github/workflows/${index}.yml`, dump(workflow)];
  });
  expect(workflows).toHaveLength(5);
  const cwd = makeRepo({
    ...Object.fromEntries(workflows),
    ".github/actions/dev-genius/action.yml": read("action.yml").replace(/main: .*/, "main: main"),
    ".github/actions/dev-genius/main": "",
  });
  const { all, exitCode } = await execa("actionlint", {
    cwd,
    env: cleanEnv,
    extendEnv: false,
    all: true,
    reject: false,
  });
  expect(exitCode, all).toBe(0);
});
