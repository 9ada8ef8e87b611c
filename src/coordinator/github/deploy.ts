import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import type { Deployment, DeploymentEnd } from "../../domain/deployment.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { isRateLimit } from "../../github/client.ts";
import { dispatchDeployment, endOfRun, lastRunId, runAfter } from "../../github/write/deployments.ts";
import type { EventLog } from "../../pipeline/event-log.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import type { GitHubHost } from "./host.ts";

/** GitHub lists a dispatched run within seconds. */
const APPEARS_WITHIN_MS = 5 * 60_000;
/** A run may wait 30 days for a reviewer, and the schedule costs runner minutes all that time. */
const FOLLOWED_HOURS = 24;

/** Takes a merged run's deployment as far as it can go now: claimed, dispatched, found, ended. */
export async function advanceDeployment(host: GitHubHost, eventLog: EventLog): Promise<void> {
  let end: DeploymentEnd | undefined;
  try {
    if (!eventLog.state.deployment) await start(host, eventLog);
    const deployment = eventLog.state.deployment;
    if (deployment?.claim && !deployment.end) end = await follow(host, eventLog, deployment.claim);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    end = { result: "not-started", message: error.message, fix: error.fix, addresses: [] };
  }
  const ended = end;
  if (ended)
    await eventLog.record(({ deployment }) => (deployment?.end ? [] : [{ type: "deployment.ended", ...ended }]));
}

async function start({ github, settings }: GitHubHost, eventLog: EventLog): Promise<void> {
  const { deploy } = await settings();
  if (!deploy) {
    const fix = `To deploy after a merge, name your workflow as deploy.workflow in ${SETTINGS_PATH}.`;
    throw new Problem("settings", "The change is merged, and the settings name no workflow that deploys it.", fix);
  }
  const workflow = posix.basename(deploy.workflow);
  const claim = { workflow, nonce: randomUUID(), after: await lastRunId(github, workflow) };
  await eventLog.record(({ deployment }) => (deployment ? [] : [{ type: "deployment.claimed", ...claim }]));
  if (eventLog.state.deployment?.claim?.nonce !== claim.nonce) return;
  try {
    const run = await dispatchDeployment(github, workflow, eventLog.state.base.branch, deploy.inputs);
    if (run) await eventLog.record(() => [{ type: "deployment.started", ...run }]);
  } catch (error) {
    if (isRateLimit(error))
      await eventLog.record(({ deployment }) => (deployment?.end ? [] : [{ type: "deployment.released" }]));
    throw error;
  }
}

async function follow(
  { github, jobEnded }: GitHubHost,
  eventLog: EventLog,
  claim: NonNullable<Deployment["claim"]>,
): Promise<DeploymentEnd | undefined> {
  const { workflow } = claim;
  const age = Date.now() - Date.parse(claim.at);
  if (!eventLog.state.deployment?.run) {
    // A search may find another merge's run, so it waits until the job that dispatches can no longer name its own.
    if (!(await jobEnded(claim.writer))) return undefined;
    await eventLog.refresh();
    if (eventLog.state.deployment?.claim?.nonce !== claim.nonce) return undefined;
  }
  const run = eventLog.state.deployment?.run ?? (await runAfter(github, claim, eventLog.state.base.branch));
  if (!run) {
    const message = `No run of ${workflow} has appeared. The job that was to start it was cut short, or GitHub lost the request.`;
    const fix = "It is never dispatched twice, so check the Actions tab and run it from there.";
    return age > APPEARS_WITHIN_MS ? { result: "unknown", message, fix, addresses: [] } : undefined;
  }
  await eventLog.record(({ deployment }) => (deployment?.run ? [] : [{ type: "deployment.started", ...run }]));
  const end = await endOfRun(github, workflow, run.id);
  if (end || age < FOLLOWED_HOURS * 3_600_000) return end;
  const message = `${workflow} has not ended after ${FOLLOWED_HOURS} hours, and is no longer followed.`;
  return { result: "unknown", message, fix: "It may be waiting for a reviewer.", addresses: [] };
}
