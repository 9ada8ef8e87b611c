import { z } from "zod";
import type { Deployment, DeploymentEnd } from "../../domain/deployment.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { Deploy } from "../../settings/deploy.ts";
import { found, type GitHub, isTransient, ONCE_AND_NOW, statusOf } from "../client.ts";
import { type WorkflowRun, workflowRuns } from "../read/workflow-runs.ts";

const Dispatched = z.object({ workflow_run_id: z.number(), html_url: z.string() });

/** The id of the workflow's latest run, or 0. A later one has a higher id. */
export async function lastRunId(github: GitHub, workflow: string): Promise<number> {
  for await (const { id } of workflowRuns(github, { workflow })) return id;
  if (await found(github.api.actions.getWorkflow({ ...github.repo, workflow_id: workflow }))) return 0;
  throw new Problem(
    "settings",
    `The settings name the workflow ${workflow}, and the default branch has no .github/workflows/${workflow}.`,
    "Add it, or mend deploy.workflow. Then run it from the Actions tab.",
  );
}

/** Returns the run that it began, if GitHub says. */
export async function dispatchDeployment(
  { api, repo }: GitHub,
  workflow: string,
  branch: string,
  given: Deploy["inputs"],
): Promise<Deployment["run"]> {
  const inputs = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, `${value}`]));
  // A request that failed may still have taken effect, and a job that is killed while it waits takes its claim with it.
  const dispatch = { ...repo, workflow_id: workflow, ref: branch, inputs, request: ONCE_AND_NOW };
  const send = (more: object): Promise<{ data: unknown }> =>
    api.actions.createWorkflowDispatch({ ...dispatch, ...more });
  try {
    const { data } = await send({ return_run_details: true }).catch((error) =>
      // An Enterprise Server from before that parameter may refuse it.
      statusOf(error) === 422 && error.message.includes("return_run_details") ? send({}) : Promise.reject(error),
    );
    const run = Dispatched.safeParse(data).data;
    return run && { id: run.workflow_run_id, url: run.html_url };
  } catch (error) {
    if (isTransient(error)) throw error;
    const [reason] = (error as Error).message.split(" - https://");
    throw new Problem(
      "settings",
      `GitHub would not start ${workflow}: ${reason}`,
      "It must be enabled, have a `workflow_dispatch` trigger, and get its inputs from deploy.inputs. Mend that, then run it from the Actions tab.",
    );
  }
}

/** The run that a dispatch most likely began, for when its answer was lost or named none. */
export async function runAfter(
  github: GitHub,
  { workflow, after }: { workflow: string; after: number },
  branch: string,
): Promise<{ id: number; url: string } | undefined> {
  let first: WorkflowRun | undefined;
  for await (const run of workflowRuns(github, { workflow })) {
    if (run.id <= after) break;
    if (run.event === "workflow_dispatch" && run.head_branch === branch && run.actor?.type === "Bot") first = run;
  }
  return first && { id: first.id, url: first.html_url };
}

/** Undefined while the run goes on. */
export async function endOfRun(github: GitHub, workflow: string, id: number): Promise<DeploymentEnd | undefined> {
  const run = await found(github.api.actions.getWorkflowRun({ ...github.repo, run_id: id }));
  if (!run) return { result: "unknown", message: `The run of ${workflow} has been deleted.`, addresses: [] };
  if (run.status !== "completed") return undefined;
  const addresses = await addressesOf(github, run);
  const outcome =
    run.conclusion === "success"
      ? ({ result: "succeeded", message: `${workflow} succeeded for ${run.head_sha.slice(0, 10)}.` } as const)
      : ({ result: "failed", message: `${workflow} did not succeed: its result is "${run.conclusion}".` } as const);
  if (addresses?.length) return { ...outcome, addresses };
  const none = addresses
    ? "It reported no URL."
    : "Its URL could not be read, since Dev-Genius lacks the permission `deployments: read`.";
  const fix =
    outcome.result === "failed"
      ? "Mend what its log shows, then run it again from the Actions tab."
      : addresses && "To have one shown here, give its job an `environment` with a `url`.";
  return { ...outcome, message: `${outcome.message} ${none}`, fix: fix ?? undefined, addresses: [] };
}

/** A deployment names no run, but each status that a job gives it links to that job. Null without the permission. */
async function addressesOf({ api, repo }: GitHub, run: WorkflowRun): Promise<DeploymentEnd["addresses"] | null> {
  const ownLog = new RegExp(`/actions/runs/${run.id}(?!\\d)`);
  const urls = new Map<string, string>();
  try {
    const { data } = await api.repos.listDeployments({ ...repo, sha: run.head_sha, per_page: 100 });
    for (const { id, environment } of data.filter(({ created_at }) => created_at >= run.created_at).reverse()) {
      const statuses = await api.repos.listDeploymentStatuses({ ...repo, deployment_id: id, per_page: 100 });
      const done = statuses.data.find(({ state, log_url }) => state === "success" && ownLog.test(`${log_url}`));
      const url = URL.parse(done?.environment_url ?? "");
      if (url && /^https?:$/.test(url.protocol)) urls.set(environment, url.href);
    }
  } catch (error) {
    if (isTransient(error) || statusOf(error) !== 403) throw error;
    return null;
  }
  return [...urls].map(([environment, url]) => ({ environment, url }));
}
