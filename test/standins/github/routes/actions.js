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

function workflowFor(world, { actor, params: { id } }, level) {
  authorize(actor, "actions", level);
  const isMeant = ({ path }) => path === `.github/workflows/${id}` || world.idOf("workflow", path) === Number(id);
  const workflow = workflowsAt(world, world.repository.branch(world.defaultBranch)).find(isMeant);
  if (!workflow) throw notFound();
  return workflow;
}

function listRuns(world, { actor, query: { head_sha, branch, event, status }, page }, all) {
  authorize(actor, "actions", "read");
  const filtered = head_sha || branch || event || status;
  const runs = all
    .filter((run) => !filtered || run.id <= world.indexedUpTo)
    .filter((run) => (!head_sha || run.head_sha === head_sha) && (!event || run.event === event))
    .filter((run) => !branch || run.head_branch === branch)
    .filter((run) => !status || run.status === status || run.conclusion === status)
    .reverse();
  return { body: { total_count: runs.length, workflow_runs: page(runs).map((run) => runShape(world, run)) } };
}

export const actionRoutes = {
  "POST /actions/workflows/:id/dispatches"(world, request) {
    const { actor, body, headers } = request;
    const { path } = workflowFor(world, request, "write");
    if (world.disabledWorkflows.has(path))
      throw new Refusal(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow");
    const branch = String(body.ref).replace(/^refs\/heads\//, "");
    const sha = world.repository.branch(branch);
    if (!sha) throw new Refusal(422, `No ref found for: ${body.ref}`);
    const workflow = workflowsAt(world, sha).find((each) => each.path === path);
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

  "GET /actions/runs": (world, request) => listRuns(world, request, world.runs),

  "GET /actions/workflows/:id/runs"(world, request) {
    const { path } = workflowFor(world, request, "read");
    return listRuns(
      world,
      request,
      world.runs.filter((run) => run.path === path),
    );
  },

  "GET /actions/workflows/:id"(world, request) {
    const { name, path } = workflowFor(world, request, "read");
    const state = world.disabledWorkflows.has(path) ? "disabled_manually" : "active";
    return { body: { id: world.idOf("workflow", path), name, path, state } };
  },

  "PUT /actions/workflows/:id/enable"(world, request) {
    world.disabledWorkflows.delete(workflowFor(world, request, "write").path);
    return { status: 204 };
  },

  "PUT /actions/workflows/:id/disable"(world, request) {
    const { path } = workflowFor(world, request, "write");
    if (world.disabledWorkflows.has(path)) throw new Refusal(403, "Unable to disable a workflow that is not active.");
    world.disabledWorkflows.add(path);
    return { status: 204 };
  },
};
