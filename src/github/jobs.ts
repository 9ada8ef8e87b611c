import { Problem } from "../domain/problem.ts";
import type { State, Unit } from "../pipeline/state.ts";
import { stepTitle } from "../report/summary.ts";
import { found, type GitHub, isPassing } from "./client.ts";

export const STEP_WORKFLOW = "dev-genius-step.yml";

export function jobTitle(state: State, unit: Unit): string {
  return `#${state.request.issue?.number} · ${stepTitle(state, unit)}`;
}

export async function dispatchStep(
  { api, repo }: GitHub,
  defaultBranch: string,
  state: State,
  unit: Unit,
): Promise<void> {
  const inputs = { run: state.run, step: `${unit.live?.id}`, title: jobTitle(state, unit) };
  try {
    await api.actions.createWorkflowDispatch({ ...repo, workflow_id: STEP_WORKFLOW, ref: defaultBranch, inputs });
  } catch (error) {
    if (isPassing(error)) throw error;
    const fix = `Check that .github/workflows/${STEP_WORKFLOW} is on the default branch and enabled, and that the workflows have actions: write.`;
    throw new Problem("error", "The next job could not be started.", fix, (error as Error).message);
  }
}

export async function jobEnded({ api, repo }: GitHub, id: string): Promise<boolean> {
  const run = await found(api.actions.getWorkflowRun({ ...repo, run_id: Number(id) }));
  return run === null || run.status === "completed";
}
