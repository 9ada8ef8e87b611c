import { userShape } from "../shapes.js";
import { authorize, notFound } from "../world.js";

/** What GitHub records for a job that names an `environment`. The URL is known only once the job has run. */
export function recordDeployment(world, run, job, { name, url = "" }) {
  const stamp = () => ({ id: world.nextId(), created_at: world.now(), updated_at: world.now() });
  const log_url = `${world.htmlUrl}/actions/runs/${run.id}/job/${job.id}`;
  const status = (state, environment_url) => ({ ...stamp(), state, log_url, target_url: log_url, environment_url });
  const last = job.result.conclusion === "success" ? "success" : "failure";
  run.deployments ??= [];
  run.deployments.push({ ...stamp(), environment: name, statuses: [status("in_progress", ""), status(last, url)] });
}

const deploymentsOf = (world) =>
  world.runs.flatMap((run) => run.deployments?.map((each) => ({ ...each, run })) ?? []).sort((a, b) => b.id - a.id);

const common = (world, { run, environment }) => ({
  environment,
  creator: userShape(world, run.actor),
  description: "",
  repository_url: world.url,
});

export const deploymentRoutes = {
  "GET /deployments"(world, { actor, query, page }) {
    authorize(actor, "deployments", "read");
    const wanted = deploymentsOf(world).filter(({ run }) => !query.sha || run.head_sha === query.sha);
    const shape = ({ run, statuses, ...fields }) => ({
      ...fields,
      ...common(world, { run, ...fields }),
      sha: run.head_sha,
      ref: run.head_branch,
      task: "deploy",
    });
    return { body: page(wanted).map(shape) };
  },

  "GET /deployments/:id/statuses"(world, { actor, params, page }) {
    authorize(actor, "deployments", "read");
    const deployment = deploymentsOf(world).find(({ id }) => id === Number(params.id));
    if (!deployment) throw notFound();
    return { body: page(deployment.statuses.toReversed()).map((each) => ({ ...each, ...common(world, deployment) })) };
  },
};
