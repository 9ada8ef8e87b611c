import type { Job } from "../domain/events.ts";
import { Problem } from "../domain/problem.ts";
import type { State, Unit } from "../pipeline/state.ts";
import { stepTitle } from "../report/summary.ts";
import { found, type GitHub } from "./client.ts";

const STEP_WORKFLOW = "dev-genius-step.yml";

export async function dispatchStep(
  { api, repo }: GitHub,
  defaultBranch: string,
  state: State,
  unit: Unit,
): Promise<void> {
  const inputs = {
    run: state.run,
    step: `${unit.live?.id}`,
    title: `#${state.request.issue?.number} · ${stepTitle(state, unit)}`,
  };
  try {
    await api.actions.createWorkflowDispatch({ ...repo, workflow_id: STEP_WORKFLOW, ref: defaultBranch, inputs });
  } catch (error) {
    const fix = `Check that .github/workflows/${STEP_WORKFLOW} is on the default branch and enabled, and that both workflows have actions: write.`;
    throw new Problem("error", "The next job could not be started.", fix, (error as Error).message);
  }
}

export async function jobEnded({ api, repo }: GitHub, job: Job): Promise<boolean> {
  const run = await found(api.actions.getWorkflowRun({ ...repo, run_id: Number(job.id) }));
  return run === null || run.status === "completed";
}
