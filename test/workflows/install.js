import { join } from "node:path";
import { writeInstallFolder } from "../../scripts/build.js";
import { tempDir, writeFiles } from "../support/repos.js";

/** The folder that a user copies, with a small script in the place of the action's bundle. */
export async function installWith(script) {
  const dir = tempDir();
  writeFiles(dir, { "action.mjs": script });
  await writeInstallFolder(join(dir, "install"), join(dir, "action.mjs"));
  return join(dir, "install");
}
