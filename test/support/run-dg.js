import { join } from "node:path";
import { execa } from "execa";
import { runProgram } from "../../src/cli/program.ts";
import { bundles } from "./bundles.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
/** These copy files from beside the bundle. */
const NEED_THE_BUNDLE = ["init", "doctor", "uninstall"];

let isBusy = false;

/** Runs the bundled `dg` in a process of its own. */
export function spawnDg(cwd, args, env) {
  return execa(process.execPath, [join(bundles(), "dg.mjs"), ...args], {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    all: true,
  });
}

function setEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

/**
 * Gives what `spawnDg` would, but lends `dg` this process, whose code is loaded and warm and whose test runs may be
 * shared. A command that is given while another runs gets a process of its own.
 */
export async function runDg(cwd, args, env) {
  if (isBusy || NEED_THE_BUNDLE.includes(args[0])) return spawnDg(cwd, args, env);
  const before = {
    cwd: process.cwd(),
    env: { ...process.env },
    listeners: SIGNALS.flatMap((name) => process.listeners(name)),
  };
  const printed = { stdout: "", stderr: "", all: "" };
  process.chdir(cwd);
  isBusy = true;
  setEnvironment(env);
  const writers = ["stdout", "stderr"].map((name) => {
    const { write } = process[name];
    process[name].write = (text) => {
      printed[name] += text;
      printed.all += text;
      return true;
    };
    return [name, write];
  });
  try {
    await runProgram(args);
    const texts = Object.entries(printed).map(([name, text]) => [name, text.replace(/\n$/, "")]);
    return { ...Object.fromEntries(texts), exitCode: process.exitCode ?? 0 };
  } finally {
    for (const [name, write] of writers) process[name].write = write;
    for (const name of SIGNALS)
      for (const listener of process.listeners(name))
        if (!before.listeners.includes(listener)) process.off(name, listener);
    process.exitCode = undefined;
    setEnvironment(before.env);
    process.chdir(before.cwd);
    isBusy = false;
  }
}
