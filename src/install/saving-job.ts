import { savingJobIn } from "../github/read/saving-job.ts";

// The step workflow's second job follows the lines that people edit most, and puts anchors on two more. A merge by lines
// would call those edits conflicts, so an upgrade merges without that job and then adds it.

const JOB = /\n {2}# Gate 0 saves[\s\S]*/;
const ANCHORS = /(?<=^ +(permissions|steps):) &\1$/gm;

export function withoutSavingJob(workflow: string): string {
  return JOB.test(workflow) ? workflow.replace(JOB, "").replace(ANCHORS, "") : workflow;
}

/** `merged` with the job of `wanted`, unless it is laid out too differently to take it. */
export function withSavingJob(merged: string, wanted: string): string {
  const anchored = merged.replace(/^ {4}permissions:$/m, "$& &permissions").replace(/^ {4}steps:$/m, "$& &steps");
  const joined = `${anchored.trimEnd()}\n${JOB.exec(wanted)}`;
  return savingJobIn(joined) === "none" ? merged : joined;
}
