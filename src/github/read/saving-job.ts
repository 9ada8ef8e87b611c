import { isDeepStrictEqual } from "node:util";
import { load } from "js-yaml";
import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import { SAVING_JOB } from "../write/jobs.ts";

const Job = z.looseObject({
  steps: z.array(z.looseObject({ with: z.record(z.string(), z.unknown()).optional() })),
});
const Workflow = z.object({
  on: z.object({ workflow_dispatch: z.object({ inputs: z.object({ cache: z.object({}) }) }) }),
  jobs: z.object({ step: Job, [SAVING_JOB]: Job.extend({ "cache-mode": z.literal("write") }) }),
});

/**
 * Whether gate 0 can go to the job of the step workflow that may write the cache. It is `unlike` once a team has given
 * the other job a runner or a service that this one lacks. With no sandbox, the repository's code could write too.
 */
export function savingJobIn(stepWorkflow: string): "fit" | "unlike" | "none" {
  const jobs = Workflow.safeParse(orElse(() => load(stepWorkflow), undefined)).data?.jobs;
  if (!jobs || jobs.step.steps.some((step) => `${step.with?.sandbox ?? true}` !== "true")) return "none";
  const machineOf = ({ name, if: _, "cache-mode": mode, ...rest }: z.infer<typeof Job>) => rest;
  return isDeepStrictEqual(machineOf(jobs.step), machineOf(jobs[SAVING_JOB])) ? "fit" : "unlike";
}
