import { join } from "node:path";
import { onTestFinished } from "vitest";
import { script } from "../../examples/feature/scenario.js";
import { DUMMY_KEY, startScriptedModel } from "../demo/stage.js";
import { bundles } from "../support/bundles.js";
import { LEAN_MALLOC } from "../support/malloc.js";
import { cleanEnv, tempDir, writeFiles } from "../support/repos.js";
import { runDg, spawnDg } from "../support/run-dg.js";

export const DG = join(bundles(), "dg.mjs");

/** A home folder, a scripted model, and `dg`. `spawn` gives a process of the bundle, and `options` are for one that starts it, at `DG`. */
export async function machine(turns = script) {
  const model = await startScriptedModel(turns);
  onTestFinished(model.close);
  const home = tempDir();
  writeFiles(home, {
    ".gitconfig": "[user]\nname = maintainer\nemail = maintainer@example.test\n[merge]\nautoStash = true\n",
  });
  const env = { ...cleanEnv, ...LEAN_MALLOC, HOME: home, ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: model.url };
  const options = (cwd, more) => ({ cwd, env: { ...env, ...more }, extendEnv: false, reject: false, all: true });
  return {
    model,
    home,
    options,
    dg: (cwd, args, more) => runDg(cwd, args, { ...env, ...more }),
    spawn: (cwd, args) => spawnDg(cwd, args, env),
  };
}
