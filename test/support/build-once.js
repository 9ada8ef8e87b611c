import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildAndInstall } from "./install.js";

/** Builds the bundles for the whole test run. Tests get the folder with `inject("built")`. */
export default async function setup(project) {
  const built = mkdtempSync(join(tmpdir(), "dg-built-"));
  await buildAndInstall(built);
  project.provide("built", built);
  return () => rmSync(built, { recursive: true });
}
