import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inject } from "vitest";

const INSTALL = pathToFileURL(join(import.meta.dirname, "install.js"));
const BUILD = `import { buildAndInstall } from "${INSTALL}"; await buildAndInstall(process.env.OUT);`;

/** The folder that `buildAndInstall` has filled. Most tests never ask, so the first that does builds it for all. */
export function bundles() {
  const shared = join(inject("builds"), "shared");
  const draft = `${shared}-draft`;
  while (!existsSync(shared)) {
    try {
      mkdirSync(draft);
    } catch {
      // Another worker is building it.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
      continue;
    }
    try {
      if (existsSync(shared)) break;
      execFileSync(process.execPath, ["--input-type=module", "--eval", BUILD], { env: { OUT: draft } });
      renameSync(draft, shared);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return shared;
}
