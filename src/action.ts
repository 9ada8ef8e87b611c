import * as core from "@actions/core";
import { context } from "@actions/github";
import { performAction } from "./coordinator/action/job.ts";

const failure = await performAction({
  input: core.getInput,
  context,
  env: process.env,
  print: core.info,
  catchCancellation() {
    const cancelled = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cancelled.abort());
    return cancelled.signal;
  },
});
if (failure !== undefined) core.setFailed(failure);
