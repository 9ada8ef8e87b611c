import type { RestEndpointMethodTypes as Endpoints } from "@octokit/rest";
import { found, type GitHub } from "../client.ts";

export type WorkflowRun = Endpoints["actions"]["getWorkflowRun"]["response"]["data"];

const PAGE = 100;

/**
 * The runs of a workflow or of all, newest first, to the end of the page that passes `since`. A page is read only when it
 * is reached. No filter is sent, since GitHub answers those from an index that can lack new runs for days.
 */
export async function* workflowRuns(
  { api, repo }: GitHub,
  { workflow, since = 0 }: { workflow?: string | number; since?: number },
): AsyncGenerator<WorkflowRun> {
  for (let page = 1; ; page++) {
    const query = { ...repo, exclude_pull_requests: true, per_page: PAGE, page };
    const data = await (workflow === undefined
      ? api.actions.listWorkflowRunsForRepo(query).then((answer) => answer.data)
      : found(api.actions.listWorkflowRuns({ ...query, workflow_id: workflow })));
    const runs = (data?.workflow_runs ?? []).sort((a, b) => b.id - a.id);
    yield* runs;
    const oldest = runs.at(-1);
    if (!oldest || runs.length < PAGE || Date.parse(oldest.created_at) < since) return;
  }
}
