import { found, type GitHub, statusOf } from "./client.ts";
import { STEP_WORKFLOW } from "./jobs.ts";

const SCHEDULE_WORKFLOW = "dev-genius-schedule.yml";
/** GitHub drops a job that has been queued for 24 hours, and ends one that has run for 6. */
const LONGEST_RUN_MS = 30 * 3_600_000;

export async function setSchedule({ api, repo }: GitHub, on: boolean): Promise<void> {
  const workflow = { ...repo, workflow_id: SCHEDULE_WORKFLOW };
  try {
    await found(on ? api.actions.enableWorkflow(workflow) : api.actions.disableWorkflow(workflow));
  } catch (error) {
    // A missing permission is a 403 too, so only the state shows that there was nothing to do.
    if (statusOf(error) !== 403) throw error;
    const { state } = (await api.actions.getWorkflow(workflow)).data;
    if (state !== "deleted" && (state === "active") !== on) throw error;
  }
}

/** The titles of the step jobs that are queued or running. */
export async function activeStepTitles({ api, repo }: GitHub): Promise<Set<string>> {
  const titles = new Set<string>();
  // The status filter takes one of five active states at a time, and a run can slip between two such requests.
  const query = { ...repo, workflow_id: STEP_WORKFLOW, exclude_pull_requests: true, per_page: 100 };
  for (let page = 1; ; page++) {
    const data = await found(api.actions.listWorkflowRuns({ ...query, page }));
    const runs = data?.workflow_runs ?? [];
    for (const run of runs) if (run.status !== "completed") titles.add(run.display_title);
    const oldest = runs.at(-1);
    if (!data || !oldest || page * query.per_page >= data.total_count) return titles;
    if (oldest.status === "completed" && Date.now() - Date.parse(oldest.created_at) > LONGEST_RUN_MS) return titles;
  }
}
