// The templates as they sit in a repository, for the tests that are not about dg init.
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "../../scripts/build.js";
import { writeFiles } from "./repos.js";

const root = join(import.meta.dirname, "../..");
const ACTION = "install/.github/actions/dev-genius";

const copyWorkflows = (dir) => cp(join(root, "workflows"), join(dir, "install/.github/workflows"), { recursive: true });

/** Builds into `dir`, and lays the workflows and the action out under `<dir>/install`. */
export async function buildAndInstall(dir) {
  await build(dir);
  await copyWorkflows(dir);
  await cp(join(dir, "action"), join(dir, ACTION), { recursive: true });
}

/** The same layout, with a small script in the place of the bundle. */
export async function installScript(dir, script) {
  await copyWorkflows(dir);
  const manifest = (await readFile(join(root, "action.yml"), "utf8")).replace("dist/action/main", "action.mjs");
  writeFiles(join(dir, ACTION), { "action.mjs": script, "action.yml": manifest });
}

/** Most of what `npm ci` unpacks, and no part of a build. */
const FOR_TESTS_ALONE =
  /^(@octokit\/(openapi|graphql-schema)|@biomejs|@vitest|(ava|jest|knip|lighthouse|mocha|playwright-core|prettier|tape|typescript|vitest)$)/;

/** Shortens an install in a copy of the project. `.ci/run` itself installs and builds it with every package. */
export async function withoutTestPackages(dir) {
  const path = join(dir, "package.json");
  const manifest = JSON.parse(await readFile(path, "utf8"));
  const kept = Object.entries(manifest.devDependencies).filter(([name]) => !FOR_TESTS_ALONE.test(name));
  await writeFile(path, JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(kept) }));
}
