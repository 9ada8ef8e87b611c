import { Problem } from "../domain/problem.ts";
import type { State, Unit } from "../pipeline/state.ts";
import { stepTitle } from "../report/summary.ts";
import { found, type GitHub, isPassing } from "./client.ts";
import { leaseIsOver } from "./lease.ts";

export const STEP_WORKFLOW = "dev-genius-step.yml";
/** In the place of a step, for a job that only publishes. */
export const ERRAND = "publish";

/** How the title of each of the run's jobs begins. */
export function titlePrefix({ request }: State): string {
  return `#${request.issue?.number} · `;
}

export function jobTitle(state: State, unit: Unit): string {
  return `${titlePrefix(state)}${stepTitle(state, unit)}`;
}

export async function dispatchJob(
  { api, repo }: GitHub,
  defaultBranch: string,
  inputs: { run: string; step: string; title: string },
): Promise<void> {
  try {
    await api.actions.createWorkflowDispatch({ ...repo, workflow_id: STEP_WORKFLOW, ref: defaultBranch, inputs });
  } catch (error) {
    if (isPassing(error)) throw error;
    const fix = `Check that .github/workflows/${STEP_WORKFLOW} is on the default branch and enabled, and that the workflows have actions: write.`;
    throw new Problem("error", "The next job could not be started.", fix, (error as Error).message);
  }
}

export async function jobEnded({ api, repo }: GitHub, id: string): Promise<boolean> {
  const over = leaseIsOver(id);
  if (over !== undefined) return over;
  const run = await found(api.actions.getWorkflowRun({ ...repo, run_id: Number(id) }));
  return run === null || run.status === "completed";
}
