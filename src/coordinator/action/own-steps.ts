import { isDeepStrictEqual } from "node:util";
import { load } from "js-yaml";
import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import { STEP_WORKFLOW } from "../../github/write/jobs.ts";
import { expectsNoModel } from "../../pipeline/decide/revising.ts";
import { isAside, stepOf } from "../../pipeline/flows/flows.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { jobRunsCode } from "../../steps/running-code.ts";
import type { GitHubHost } from "../github/host.ts";

const WORKFLOWS = ["dev-genius.yml", STEP_WORKFLOW].map((name) => `.github/workflows/${name}`);
/** The inputs that say which step to run, and those of no use to it. */
const NOT_FOR_CODE = /^(run|step|code-alone|model-platform|(anthropic|openai)-.*)$/;
const NOT_FOR_QUESTIONS = /^(run|step|registry-token)$/;

const Fields = z.record(z.string(), z.unknown());
const Job = z.looseObject({
  permissions: Fields.catch({}),
  steps: z.array(z.looseObject({ with: Fields.default({}) })),
});
const Workflow = z.looseObject({ jobs: z.record(z.string(), z.unknown()) });

/** Whether a command's job has all that the unit is likely to need. */
export async function mayRunHere(host: GitHubHost, state: State, unit: Unit): Promise<boolean> {
  const isQuestion = isAside(state.flow);
  const fits = isQuestion ? !jobRunsCode(state.definition, stepOf(state, unit)) : expectsNoModel(state, unit);
  const head = fits && (await host.defaultHead());
  if (!head) return false;
  const files = await host.remote.fetchPaths(head, WORKFLOWS);
  const [command, step] = await Promise.all(WORKFLOWS.map((path) => files.read(head, path)));
  return areAlike(command ?? "", step ?? "", isQuestion);
}

/** A team adds its runner, services and toolchains to the step workflow, and its way to the model. Without them, a step would fail for no fault. */
export function areAlike(commandWorkflow: string, stepWorkflow: string, isQuestion = false): boolean {
  const command = machineOf(commandWorkflow, "command", isQuestion);
  return command !== undefined && isDeepStrictEqual(command, machineOf(stepWorkflow, "step", isQuestion));
}

function machineOf(text: string, id: string, isQuestion: boolean): unknown {
  const workflow = Workflow.safeParse(orElse(() => load(text), undefined)).data;
  const job = Job.safeParse(workflow?.jobs[id]).data;
  if (!job) return undefined;
  const ignored = isQuestion ? NOT_FOR_QUESTIONS : NOT_FOR_CODE;
  const steps = job.steps
    .filter((step) => step.id !== "command" && !(isQuestion ? step.with["code-alone"] : step.id === "question"))
    .map(({ uses, run, env, with: inputs }) => {
      return {
        uses,
        run,
        env,
        inputs: Object.fromEntries(Object.entries(inputs).filter(([name]) => !ignored.test(name))),
      };
    });
  const settings = ["runs-on", "container", "services", "env", "environment", "defaults"];
  const identity = isQuestion && job.permissions["id-token"];
  return { steps, identity, env: workflow?.env, settings: settings.map((key) => job[key]) };
}
