import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { detectStack } from "../../src/install/stack.ts";
import { wantedFiles } from "../../src/install/templates.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { bundles } from "../support/bundles.js";
import { cleanEnv, tempDir } from "../support/repos.js";

const poetry = (version) => `[tool.poetry.dependencies]\npython = "${version}"\n`;
const project = (version) => `[project]\nname = "a"\n${version ? `requires-python = "${version}"\n` : ""}`;

test.each([
  ["pyproject.toml", project() + poetry("~3.10"), "~3.10"],
  ["pyproject.toml", project(">=3.9") + poetry(">=3.9,<3.12"), ">=3.9 <3.12"],
  ["pyproject.toml", poetry("3.10"), "3.10"],
  ["pyproject.toml", poetry("~2.7 | ^3.9"), "~2.7 || ^3.9"],
  ["api/pyproject.toml", poetry(">= 3.9, != 3.9.7, < 3.13"), ">=3.9 <3.9.7 <3.13 || >=3.9 >3.9.7 <3.13"],
  ["api/pyproject.toml", project("==3.11.*"), "3.11"],
  ["pyproject.toml", project("~=3.11.2"), "~3.11.2"],
  ["pyproject.toml", project("~=3.11"), "^3.11"],
  ["pyproject.toml", poetry("*"), "3.x"],
  ["pyproject.toml", poetry("3.9: latest"), "3.x"],
  ["pyproject.toml", project(">=3.9, <3.13"), undefined],
])("the workflow asks for the Python of %s with %j", async (path, text, version) => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const files = { [path]: text, [join(path, "../test_a.py")]: "def test_a(): pass\n" };
  const stack = await detectStack(repository, await repository.edit(null, Object.entries(files)));
  const { editable } = await wantedFiles(bundles(), { stack, action: "acme/dev-genius@v1" });
  const { steps } = load(editable.get(".github/workflows/dev-genius-step.yml")).jobs.step;
  expect(steps.find(({ name }) => name === "Set up Python").with).toEqual(
    version ? { "python-version": version } : { "python-version-file": path },
  );
});
