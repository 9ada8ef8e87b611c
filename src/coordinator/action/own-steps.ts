import { isDeepStrictEqual } from "node:util";
import { load } from "js-yaml";
import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import { STEP_WORKFLOW } from "../../github/write/jobs.ts";
import { expectsNoModel } from "../../pipeline/decide/revising.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import type { GitHubHost } from "../github/host.ts";

const WORKFLOWS = ["dev-genius.yml", STEP_WORKFLOW].map((name) => `.github/workflows/${name}`);
/** The inputs that say which step to run, and how to reach a model. */
const OWN_INPUT = /^(run|step|code-alone|model-platform|anthropic-.*)$/;

const Fields = z.record(z.string(), z.unknown());
const Job = z.looseObject({ steps: z.array(z.looseObject({ with: Fields.default({}) })) });
const Workflow = z.looseObject({ jobs: z.record(z.string(), z.unknown()) });

/** Whether a command's job, which has no model, has all that the unit is likely to need. */
export async function mayRunHere(host: GitHubHost, state: State, unit: Unit): Promise<boolean> {
  const head = expectsNoModel(state, unit) && (await host.defaultHead());
  if (!head) return false;
  const files = await host.remote.fetchPaths(head, WORKFLOWS);
  const [command, step] = await Promise.all(WORKFLOWS.map((path) => files.read(head, path)));
  return areAlike(command ?? "", step ?? "");
}

/** A team adds its runner, services and toolchains to the step workflow. Without them, its tests would fail for no fault. */
export function areAlike(commandWorkflow: string, stepWorkflow: string): boolean {
  const [command, step] = [machineOf(commandWorkflow, "command"), machineOf(stepWorkflow, "step")];
  return command !== undefined && isDeepStrictEqual(command, step);
}

function machineOf(text: string, id: string): unknown {
  const workflow = Workflow.safeParse(orElse(() => load(text), undefined)).data;
  const job = Job.safeParse(workflow?.jobs[id]).data;
  if (!job) return undefined;
  const steps = job.steps
    .filter((step) => step.id !== "command")
    .map(({ uses, run, env, with: inputs }) => {
      return { uses, run, env, inputs: Object.entries(inputs).filter(([name]) => !OWN_INPUT.test(name)) };
    });
  const settings = ["runs-on", "container", "services", "env", "environment", "defaults"];
  return { steps, env: workflow?.env, settings: settings.map((key) => job[key]) };
}
