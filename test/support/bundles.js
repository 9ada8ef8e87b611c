import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inject } from "vitest";

const INSTALL = pathToFileURL(join(import.meta.dirname, "install.js"));
const BUILD = `import { buildAndInstall } from "${INSTALL}"; await buildAndInstall(process.env.OUT);`;

/** The folder that `buildAndInstall` has filled. Most tests never ask, so the first that does builds it for all. */
export function bundles() {
  const shared = join(inject("builds"), "shared");
  if (existsSync(shared)) return shared;
  const own = mkdtempSync(join(inject("builds"), "own-"));
  execFileSync(process.execPath, ["--input-type=module", "--eval", BUILD], { env: { OUT: own } });
  try {
    renameSync(own, shared);
  } catch (error) {
    // Another worker may have finished first.
    if (!existsSync(shared)) throw error;
  }
  return shared;
}
