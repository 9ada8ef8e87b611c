import { keepsBase } from "../../blackboard/base.ts";
import { loadBoard } from "../../blackboard/board.ts";
import { refsForStep } from "../../blackboard/refs.ts";
import { fetchWork } from "../../blackboard/work.ts";
import { unlessProblem } from "../../domain/errors/problem.ts";
import { VERIFY_WORKFLOW } from "../../github/checks/pull-event.ts";
import { PUBLISH_ONLY, STEP_WORKFLOW } from "../../github/write/jobs.ts";
import { documentOf } from "../../pipeline/documents.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { unitOfAttempt } from "../../pipeline/state.ts";
import { jobRunsCode } from "../../steps/running-code.ts";
import type { Remote } from "../../workspace/git/remote.ts";
import type { Log } from "../host.ts";
import type { ActionJob } from "./context.ts";
import { fetchPull } from "./pull.ts";
import type { Sources } from "./write-set-up.ts";

/** The early call of a job, which writes the steps that set up the base's toolchains. It asks nothing of the API. */
export async function chooseToolchains(job: ActionJob, remote: Remote, verifies: boolean, log: Log): Promise<void> {
  // The job's own call meets the same problem, and can tell the maintainer.
  const sources = await unlessProblem(verifies ? ofPull(job, remote) : ofStep(job, remote));
  if (sources) await (await import("./write-set-up.ts")).writeSetUp(job, remote, sources, log);
  else log("This job runs none of the repository's code.");
}

async function ofPull(job: ActionJob, remote: Remote): Promise<Sources> {
  const { pull, base } = await fetchPull(job, remote);
  return { base, workflow: { commit: pull.base.sha, path: VERIFY_WORKFLOW } };
}

async function ofStep({ input, env }: ActionJob, remote: Remote): Promise<Sources | null> {
  if (input("step") === PUBLISH_ONLY) return null;
  await remote.fetchAhead(...refsForStep(input("run")));
  const board = await loadBoard(remote, input("run"));
  const unit = board && unitOfAttempt(board.state, input("step"));
  if (!unit || !jobRunsCode(board.state.definition, stepOf(board.state, unit), board.state.scan)) return null;
  const { state } = board;
  await fetchWork(remote, board);
  // A sync tests the base as it is now.
  const tip = state.sync?.merge ? await remote.head(state.base.branch) : undefined;
  if (tip) await keepsBase(remote, state, tip);
  const base = tip ?? state.base.sha;
  if (!(await remote.repository.has(base))) return null;
  const starter = documentOf(state, "design")?.starter ?? state.scan?.starter;
  return { base, starter, workflow: { commit: env.GITHUB_SHA ?? base, path: `.github/workflows/${STEP_WORKFLOW}` } };
}
