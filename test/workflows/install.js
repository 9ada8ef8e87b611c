import { join } from "node:path";
import { installScript } from "../support/install.js";
import { tempDir } from "../support/repos.js";

/** A folder with the shipped workflows, and a small script as the action. */
export async function installWith(script) {
  const dir = tempDir();
  await installScript(dir, script);
  return join(dir, "install");
}
