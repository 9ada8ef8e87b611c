import { posix } from "node:path";
import type { Service, Source } from "../../../domain/outputs/recipe.ts";
import { type Contexts, fillIn, holds, resolve, SECRET, textsOf, UNKNOWN } from "./expressions.ts";
import { isWorkflow, localPath } from "./files.ts";
import { type Cell, chooseCells } from "./matrix.ts";
import { servicesContext, servicesOf } from "./services.ts";
import { WORKSPACE } from "./shell.ts";
import { defaultInputs, type Job, listensTo, parseWorkflow, type Workflow } from "./workflow.ts";

/** One job, in one cell of its matrix. */
export interface Instance {
  job: Job;
  /** Its names, and those of its workflow and its callers. */
  title: string;
  source: Source;
  cell: Cell;
  contexts: Contexts;
  defaults: Record<string, string>;
  services: Service[];
  /** CI passes though it fails. */
  isOptional: boolean;
}

const COPILOT = /\/copilot-setup-steps\.ya?ml$/;
const MOST_CALLS = 4;

/** No text of an event is here, so none can enter a command. */
function contextsFor(event: string): Contexts {
  const runner = { os: "Linux", arch: "X64", temp: "$RUNNER_TEMP", debug: "", "*": UNKNOWN };
  const github = { event_name: event, workspace: WORKSPACE, token: SECRET, "*": UNKNOWN };
  const steps = { "*": { outcome: "success", conclusion: "success", outputs: { "cache-hit": "", "*": UNKNOWN } } };
  return { github, runner, secrets: SECRET, vars: UNKNOWN, needs: UNKNOWN, steps, strategy: UNKNOWN, inputs: {} };
}

/** Whether a job or a step runs for a person's ordinary change. Undefined when only a real run could tell. */
export function runsFor(condition: string | undefined, contexts: Contexts): boolean | undefined {
  if (condition === undefined) return true;
  const github = contexts.github as Contexts;
  const isPush = github.event_name === "push";
  const pull = { draft: false, merged: false, labels: [], title: "", body: "", user: { login: "" }, "*": UNKNOWN };
  const event = { action: "synchronize", pull_request: isPush ? null : pull, repository: UNKNOWN };
  const ref = isPush ? "refs/heads/change" : "refs/pull/1/merge";
  const assumed = { event, ref, ref_name: "change", ref_type: "branch", head_ref: isPush ? "" : "change", actor: "" };
  return holds(condition, { ...contexts, github: { ...github, ...assumed } });
}

export function withEnv(contexts: Contexts, env: Record<string, string>): Contexts {
  return { ...contexts, env: { ...(contexts.env as Contexts), ...textsOf(env, contexts) } };
}

const isLinux = (job: Job, contexts: Contexts): boolean =>
  !/windows|macos|mac-|osx|darwin/i.test(JSON.stringify(resolve(job["runs-on"] ?? "", contexts)));

interface Call {
  file: string;
  contexts: Contexts;
  cell: Cell;
  titles: string[];
}

function instancesIn(workflow: Workflow, call: Call, texts: Map<string, string>): Instance[] {
  const outer = withEnv({ ...call.contexts, env: {} }, workflow.env);
  return Object.entries(workflow.jobs).flatMap(([id, job]) => {
    if (runsFor(job.if, outer) === false) return [];
    const cells = chooseCells(resolve(job.strategy.matrix, outer), (matrix) => isLinux(job, { ...outer, matrix }));
    return cells.flatMap((matrix, index): Instance[] => {
      const strategy = { "job-index": index, "job-total": cells.length };
      const contexts = withEnv({ ...outer, matrix, strategy }, job.env);
      const name = fillIn(job.name ?? "", contexts).replace(/\$\{\{.*\}\}/, "");
      const titles = [...call.titles, `${posix.parse(call.file).name} ${id} ${name}`];
      const cell = { ...call.cell, ...matrix };
      if (job.uses) {
        const file = localPath(job.uses) ?? "";
        const called = titles.length <= MOST_CALLS && isWorkflow(file) && parseWorkflow(texts.get(file));
        if (!called) return [];
        const inputs = {
          ...defaultInputs(called.on.workflow_call?.inputs),
          ...(resolve(job.with, contexts) as Contexts),
        };
        return instancesIn(called, { file, contexts: { ...call.contexts, inputs }, cell, titles }, texts);
      }
      const source: Source = { kind: "ci", file: call.file, place: `job ${id}` };
      const services = servicesOf(job, contexts, source);
      const inside = { ...contexts, job: { services: servicesContext(services), status: "success", "*": UNKNOWN } };
      return [
        {
          job,
          title: titles.join(" "),
          source,
          cell,
          contexts: withEnv(inside, { ...job.container?.env, ...job.env }),
          defaults: { ...workflow.defaults.run, ...job.defaults.run },
          services,
          isOptional: runsFor(job["continue-on-error"] ?? "false", contexts) === true,
        },
      ];
    });
  });
}

/** Gives the Linux jobs that an event starts. Copilot's set-up is started by an event of its own, "copilot". */
export function jobsByEvent(texts: Map<string, string>): (event: string) => Instance[] {
  const workflows = [...texts]
    .filter(([file]) => isWorkflow(file))
    .map(([file, text]) => ({ file, workflow: parseWorkflow(text) }));
  return (event) =>
    workflows.flatMap(({ file, workflow }) =>
      workflow && (COPILOT.test(file) ? event === "copilot" : listensTo(workflow, event))
        ? instancesIn(workflow, { file, contexts: contextsFor(event), cell: {}, titles: [] }, texts)
        : [],
    );
}
