import { z } from "zod";
import { workBranch } from "../../../pipeline/state.ts";
import { isOwnWorkflow } from "../ci.ts";
import type { Occurrence } from "./trigger.ts";

const Ended = z.object({
  action: z.literal("completed"),
  repository: z.object({ full_name: z.string() }),
  workflow_run: z.object({
    path: z.string(),
    display_title: z.string(),
    conclusion: z.string().nullable(),
    head_sha: z.string(),
    head_branch: z.string().nullable(),
    head_repository: z.object({ full_name: z.string() }).nullish(),
  }),
});

/** dev-genius-relay.yml gives its run this name. A pull request can change that file, so it only says where to look. */
const RELAYED = /^Dev-Genius command in ((?:review|inline)-\d{1,15}) on #(\d{1,9})$/;

/** What the end of a workflow run tells of feedback: a command in a review, or failed CI on a run's branch. */
export function readRunEnd(data: unknown): Extract<Occurrence, { kind: "review" | "ci" }> | null {
  const { workflow_run: run, repository } = Ended.safeParse(data).data ?? {};
  if (!run) return null;
  if (isOwnWorkflow(run.path)) {
    const [, id, pull] = RELAYED.exec(run.display_title) ?? [];
    return id ? { kind: "review", pull: Number(pull), id } : null;
  }
  const failed = run.conclusion === "failure" || run.conclusion === "timed_out";
  // A fork may have a branch of the same name.
  const isRuns =
    run.head_branch?.startsWith(workBranch("")) && run.head_repository?.full_name === repository?.full_name;
  return failed && isRuns ? { kind: "ci", branch: `${run.head_branch}`, head: run.head_sha } : null;
}
