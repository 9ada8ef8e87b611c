import { setFlagsFromString } from "node:v8";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { performAction } from "./coordinator/action/job.ts";

// V8 would let the heap reach four times what is in use, and the repository's tests need the runner's memory.
setFlagsFromString("--heap-growing-percent=25");

const failure = await performAction({
  input: core.getInput,
  context,
  env: process.env,
  print: core.info,
  output: core.setOutput,
  catchCancellation() {
    const cancelled = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancelled.abort());
    return cancelled.signal;
  },
});
if (failure !== undefined) core.setFailed(failure);
