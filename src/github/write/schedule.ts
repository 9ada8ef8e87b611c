import { found, type GitHub, statusOf } from "../client.ts";

export const SCHEDULE_WORKFLOW = "dev-genius-schedule.yml";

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
