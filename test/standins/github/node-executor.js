import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { load } from "js-yaml";
import {
  actionVariables,
  CHECKOUT_ACTION,
  inJobFolder,
  isCheckout,
  isWanted,
  killable,
  PATH,
  variablesOf,
} from "./job.js";

const COMMAND_FILES = ["GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

/**
 * Runs a job's checkout and its local JavaScript actions with this Node, and skips every other step. `inputs` override the local
 * actions' `with`. The log is not masked, so that a test can see a leak. `executor.kill()` ends the running jobs at
 * once, as a lost runner does; they conclude as cancelled.
 */
export function nodeExecutor({ env = {}, ...settings } = {}) {
  async function runSteps(job, dir, eventPath, signal) {
    const runner = { ...(await prepareRunner(dir, eventPath)), ...variablesOf(job.github), ...job.runtime, ...env };
    let log = "";
    const steps = {};
    for (const step of job.definition.steps) {
      if (!isCheckout(step) && !step.uses?.startsWith("./")) continue;
      if (!isWanted(step, steps)) continue;
      const folder = isCheckout(step) ? CHECKOUT_ACTION : join(runner.GITHUB_WORKSPACE, step.uses);
      const manifest = join(folder, "action.yml");
      if (!existsSync(manifest))
        return { conclusion: "failure", log: `${log}Can't find 'action.yml' under ${step.uses}\n` };
      const action = load(await readFile(manifest, "utf8"));
      if (action.runs.using === "composite") {
        log += action.runs.steps.map(({ name }) => `Not run: ${name}\n`).join("");
        continue;
      }
      await writeFile(runner.GITHUB_OUTPUT, "");
      const own = actionVariables(job, step, action, { ...settings, steps, ...(isCheckout(step) && { inputs: {} }) });
      const result = await runNode(join(folder, action.runs.main), { ...runner, ...own }, signal);
      log += result.log;
      if (step.id) steps[step.id] = { outputs: await outputsIn(runner.GITHUB_OUTPUT) };
      if (result.conclusion !== "success") return { ...result, log };
    }
    return { conclusion: "success", log };
  }

  return killable((job, signal) => inJobFolder(job, (dir, eventPath) => runSteps(job, dir, eventPath, signal)));
}

async function outputsIn(file) {
  const entries = (await readFile(file, "utf8")).matchAll(/^(.+?)<<(.+)\n([\s\S]*?)\n\2$/gm);
  return Object.fromEntries([...entries].map(([, name, , value]) => [name, value]));
}

async function prepareRunner(dir, eventPath) {
  const folders = { HOME: join(dir, "home"), RUNNER_TEMP: join(dir, "temp"), GITHUB_WORKSPACE: join(dir, "work") };
  const files = Object.fromEntries(COMMAND_FILES.map((name) => [name, join(dir, name.toLowerCase())]));
  for (const folder of Object.values(folders)) await mkdir(folder);
  for (const file of Object.values(files)) await writeFile(file, "");
  return {
    ...folders,
    ...files,
    PATH,
    LANG: "C.UTF-8",
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_EVENT_PATH: eventPath,
    RUNNER_OS: "Linux",
    RUNNER_ENVIRONMENT: "github-hosted",
  };
}

async function runNode(script, env, signal) {
  if (signal.aborted) return { conclusion: "cancelled", log: "" };
  const child = spawn(process.execPath, [script], {
    cwd: env.GITHUB_WORKSPACE,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const killGroup = () => process.kill(-child.pid, "SIGKILL");
  signal.addEventListener("abort", killGroup);
  child.once("exit", () => signal.removeEventListener("abort", killGroup));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  const [code] = await once(child, "close");
  // The runner does not echo this command.
  const log = output.replace(/^::add-mask::.*\n/gm, "");
  if (signal.aborted) return { conclusion: "cancelled", log };
  return { conclusion: code === 0 ? "success" : "failure", log };
}
