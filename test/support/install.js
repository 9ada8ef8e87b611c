// The templates as they sit in a repository, for the tests that are not about dg init.
import { cp, readFile } from "node:fs/promises";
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
