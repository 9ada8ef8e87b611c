import { join } from "node:path";
import { listUnarchived, loadBoard } from "../../blackboard/board.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { SCHEDULE_WORKFLOW } from "../../github/write/schedule.ts";
import type { GitHubRepository } from "../../install/github/repository.ts";
import { WORKFLOW_FOLDER } from "../../install/record.ts";
import { needsSchedule } from "../../pipeline/state.ts";
import { Remote } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Session } from "./session.ts";

/** What is left to do before the App can replace an installed schedule. Nothing if it can go now. */
export async function beforeScheduleGoes(
  session: Session,
  github: GitHubRepository | Problem,
): Promise<string | undefined> {
  const { origin, installed, scratch, repository } = session;
  if (!origin || !installed?.originals[`${WORKFLOW_FOLDER}/${SCHEDULE_WORKFLOW}`]) return undefined;
  const stays = `${SCHEDULE_WORKFLOW} stays, as the safety net of the runs that a workflow started`;
  if (github instanceof Problem) return `${stays}. Run dg init with a token, which removes it if all have ended.`;
  const store = await Repository.create(join(scratch, "runs.git"), repository.env);
  const remote = Remote.overHttp(store, `${github.url}.git`, `${origin.token}`);
  const live: string[] = [];
  for (const run of await listUnarchived(remote)) {
    const state = (await loadBoard(remote, run))?.state;
    if (state?.publisher === "action" && (!state.end || needsSchedule(state))) live.push(run);
  }
  return live.length > 0 ? `${stays}: ${live.join(", ")}. When they have ended, run dg init to remove it.` : undefined;
}
