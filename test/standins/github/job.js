// What the executors give a job.
import { mkdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { isUntrusted } from "./runs.js";
import { holds, interpolate } from "./workflows.js";

export const CHECKOUT_ACTION = join(import.meta.dirname, "checkout");

/** With the running Node first, since that is the one a test means to try. */
export const PATH = dirname(process.execPath) + delimiter + process.env.PATH;

export const isCheckout = (step) => step.uses?.startsWith("actions/checkout@");

/** The `github` context as the runner exports it. */
export function variablesOf({ event, ...github }) {
  return Object.fromEntries(Object.entries(github).map(([name, value]) => [`GITHUB_${name.toUpperCase()}`, value]));
}

const firstFree = (prefix, number = 1) =>
  mkdir(`${prefix}-${number}`, { mode: 0o700 }).then(
    () => `${prefix}-${number}`,
    (error) => (error.code === "EEXIST" ? firstFree(prefix, number + 1) : Promise.reject(error)),
  );

/** Gives the work a folder that holds the event and lasts as long as the job. As on GitHub, the next job has the same path. */
export async function inJobFolder(job, work) {
  const dir = await realpath(await firstFree(join(tmpdir(), `dg-job-${new URL(job.github.server_url).port}`)));
  try {
    const eventPath = join(dir, "event.json");
    await writeFile(eventPath, JSON.stringify(job.github.event));
    return await work(dir, eventPath);
  } finally {
    await rm(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** An executor whose `kill()` aborts the signal of each job that is running. */
export function killable(run) {
  const running = new Set();
  async function execute(job) {
    const controller = new AbortController();
    running.add(controller);
    try {
      return await run(job, controller.signal);
    } finally {
      running.delete(controller);
    }
  }
  function kill() {
    for (const controller of running) controller.abort();
  }
  return Object.assign(execute, { kill });
}

export const secretsOf = ({ run, token }, secrets) => ({ ...(!isUntrusted(run) && secrets), GITHUB_TOKEN: token });

/** Whether a step that depends on the outputs of earlier ones runs. A job that is cancelled has ended before it asks. */
export function isWanted(step, steps) {
  return !step.if?.startsWith("steps.") || holds(step.if.replace("cancelled()", "false"), { steps });
}

/** A step's `env` and its action's inputs, as the runner exports them. `inputs` override the step's `with`. */
export function actionVariables(job, step, action, { secrets = {}, vars = {}, inputs = {}, steps = {} }) {
  const github = { ...job.github, token: job.token };
  const contexts = {
    github,
    job: { status: "success" },
    inputs: job.run.inputs,
    vars,
    steps,
    secrets: secretsOf(job, secrets),
  };
  return {
    ...interpolateAll({ ...job.run.workflow.env, ...job.definition.env, ...step.env }, contexts),
    ...inputVariables(action, { ...interpolateAll(step.with, contexts), ...inputs }, contexts),
  };
}

function interpolateAll(values = {}, contexts) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, interpolate(value, contexts)]));
}

function inputVariables({ name, inputs = {} }, given, contexts) {
  const unknown = Object.keys(given).filter((input) => !Object.hasOwn(inputs, input));
  if (unknown.length) throw new Error(`The action ${name} has no input ${unknown.join(", ")}`);
  return Object.fromEntries(
    Object.entries(inputs).map(([input, declared]) => [
      `INPUT_${input.replaceAll(" ", "_").toUpperCase()}`,
      given[input] ?? interpolate(declared.default, contexts),
    ]),
  );
}
