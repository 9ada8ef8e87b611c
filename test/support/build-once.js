import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lends the whole test run the folder in which `bundles()` builds and `shareTestRuns()` keeps results. */
export default function setup(project) {
  const builds = mkdtempSync(join(tmpdir(), "dg-built-"));
  project.provide("builds", builds);
  return () => rmSync(builds, { recursive: true });
}
