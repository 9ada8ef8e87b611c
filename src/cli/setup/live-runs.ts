import { join } from "node:path";
import { listUnarchived, loadBoard } from "../../blackboard/board.ts";
import { Problem } from "../../domain/problem.ts";
import { SCHEDULE_WORKFLOW } from "../../github/schedule.ts";
import type { Hub } from "../../install/hub.ts";
import { WORKFLOW_FOLDER } from "../../install/record.ts";
import { needsSchedule } from "../../pipeline/state.ts";
import { Remote } from "../../workspace/remote.ts";
import { Repository } from "../../workspace/repository.ts";
import type { Session } from "./session.ts";

/** What is left to do before the App can replace an installed schedule. Nothing if it can go now. */
export async function beforeScheduleGoes(session: Session, hub: Hub | Problem): Promise<string | undefined> {
  const { origin, installed, scratch, repository } = session;
  if (!origin || !installed?.originals[`${WORKFLOW_FOLDER}/${SCHEDULE_WORKFLOW}`]) return undefined;
  const stays = `${SCHEDULE_WORKFLOW} stays, as the safety net of the runs that a workflow started`;
  if (hub instanceof Problem) return `${stays}. Run dg init with a token, which removes it if all have ended.`;
  const store = await Repository.create(join(scratch, "runs.git"), repository.env);
  const remote = Remote.overHttp(store, `${hub.url}.git`, `${origin.token}`);
  const live: string[] = [];
  for (const run of await listUnarchived(remote)) {
    const state = (await loadBoard(remote, run))?.state;
    if (state?.publisher === "action" && (!state.end || needsSchedule(state))) live.push(run);
  }
  return live.length > 0 ? `${stays}: ${live.join(", ")}. When they have ended, run dg init to remove it.` : undefined;
}
