import { startRun } from "../runs.js";
import { runShape } from "../shapes.js";
import { workflowsAt } from "../workflows.js";
import { authorize, notFound, Refusal } from "../world.js";

const INPUTS_LIMIT = 65_535;

/** The given inputs, with the defaults of those left out. */
function inputsFor(declared, given) {
  const unexpected = Object.keys(given).filter((name) => !Object.hasOwn(declared, name));
  if (unexpected.length) throw new Refusal(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  if (JSON.stringify(given).length > INPUTS_LIMIT) throw new Refusal(422, "inputs are too large.");
  const entries = Object.entries(declared).map(([name, input]) => {
    const value = given[name] ?? String(input?.default ?? "");
    if (typeof value !== "string") throw new Refusal(422, `Invalid value for input '${name}'`);
    if (input?.required && !value) throw new Refusal(422, `Required input '${name}' not provided`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

export const actionRoutes = {
  "POST /actions/workflows/:id/dispatches"(world, { actor, params: { id }, body, headers }) {
    authorize(actor, "actions", "write");
    const isMeant = ({ path }) => path === `.github/workflows/${id}` || world.idOf("workflow", path) === Number(id);
    if (!workflowsAt(world, world.repository.branch(world.defaultBranch)).some(isMeant)) throw notFound();
    const branch = String(body.ref).replace(/^refs\/heads\//, "");
    const sha = world.repository.branch(branch);
    if (!sha) throw new Refusal(422, `No ref found for: ${body.ref}`);
    const workflow = workflowsAt(world, sha).find(isMeant);
    const trigger = workflow?.triggers.workflow_dispatch;
    if (!trigger) throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");

    const inputs = inputsFor(trigger.inputs ?? {}, body.inputs ?? {});
    const payload = { inputs, ref: `refs/heads/${branch}`, workflow: workflow.path };
    const run = runShape(world, startRun(world, actor, workflow, "workflow_dispatch", payload, { branch, sha }));
    if (body.return_run_details !== true && headers["x-github-api-version"] !== "2026-03-10") return { status: 204 };
    return { body: { workflow_run_id: run.id, run_url: run.url, html_url: run.html_url } };
  },

  "GET /actions/runs/:id"(world, { actor, params }) {
    authorize(actor, "actions", "read");
    const run = world.runs.find(({ id }) => id === Number(params.id));
    if (!run) throw notFound();
    return { body: runShape(world, run) };
  },

  "GET /actions/runs"(world, { actor, query: { head_sha, event, status }, page }) {
    authorize(actor, "actions", "read");
    const runs = world.runs
      .filter((run) => (!head_sha || run.head_sha === head_sha) && (!event || run.event === event))
      .filter((run) => !status || run.status === status || run.conclusion === status)
      .reverse();
    return { body: { total_count: runs.length, workflow_runs: page(runs).map((run) => runShape(world, run)) } };
  },
};
