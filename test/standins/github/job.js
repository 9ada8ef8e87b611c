// What both executors give a job.
import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

export const CHECKOUT_ACTION = join(import.meta.dirname, "checkout");

/** With the running Node first, since that is the one a test means to try. */
export const PATH = dirname(process.execPath) + delimiter + process.env.PATH;

export const isCheckout = (step) => step.uses?.startsWith("actions/checkout@");

/** The `github` context as the runner exports it. */
export function variablesOf({ event, ...github }) {
  return Object.fromEntries(Object.entries(github).map(([name, value]) => [`GITHUB_${name.toUpperCase()}`, value]));
}

/** Gives the work a folder that holds the event and lasts as long as the job. */
export async function inJobFolder(job, work) {
  const dir = await realpath(await mkdtemp(join(tmpdir(), "dg-job-")));
  try {
    const eventPath = join(dir, "event.json");
    await writeFile(eventPath, JSON.stringify(job.github.event));
    return await work(dir, eventPath);
  } finally {
    await rm(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
