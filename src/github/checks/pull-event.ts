import { z } from "zod";

export const isRefactorLabel = (name: string): boolean => name.normalize("NFKC").trim().toLowerCase() === "dg:refactor";

export const RELAY_WORKFLOW = ".github/workflows/dev-genius-relay.yml";
export const VERIFY_WORKFLOW = ".github/workflows/dev-genius-verify.yml";

/** A reason to look at required checks. It only says where to look: all that is shown is read from GitHub afresh. */
export type PullEvent = {
  /** It reached a workflow at second hand. The App is sent the event itself. */
  relayed: boolean;
} & (
  | {
      about: "head";
      sha: string /** A pull request that was reopened or retargeted, which may be a run's. */;
      changed?: number;
    }
  | { about: "group"; sha: string; branch: string }
  | { about: "base" }
);

const Payload = z.object({
  action: z.string().optional(),
  ref: z.string().optional(),
  repository: z.object({ default_branch: z.string() }),
  pull_request: z.object({ number: z.number(), head: z.object({ sha: z.string() }) }).optional(),
  changes: z.object({ base: z.unknown().optional() }).optional(),
  label: z.object({ name: z.string() }).optional(),
  merge_group: z.object({ head_sha: z.string(), head_ref: z.string() }).optional(),
  workflow_run: z
    .object({ event: z.string(), path: z.string(), head_sha: z.string(), head_branch: z.string().nullable() })
    .optional(),
});

function workflowFileOf({ path }: { path: string }): string {
  return path.replace(/(?<=\.yml)@.*/, "");
}

export function readPullEvent(event: string, data: unknown): PullEvent | null {
  const payload = Payload.safeParse(data).data;
  if (!payload) return null;
  const { action = "", pull_request: pull, merge_group: group, workflow_run: run } = payload;
  if (event === "push")
    return payload.ref === `refs/heads/${payload.repository.default_branch}` ? { about: "base", relayed: true } : null;
  if (event === "merge_group" && action === "checks_requested" && group)
    return { about: "group", sha: group.head_sha, branch: group.head_ref, relayed: false };
  if (event === "pull_request" && pull) {
    const changed = action === "reopened" || payload.changes?.base !== undefined ? pull.number : undefined;
    const matters = changed || ["opened", "synchronize"].includes(action) || isRefactorLabel(payload.label?.name ?? "");
    return matters ? { about: "head", sha: pull.head.sha, changed, relayed: false } : null;
  }
  if (event !== "workflow_run" || action !== "completed" || !run) return null;
  // Any other workflow may have posted results of its own, which cannot stand in for the App's.
  const found = { sha: run.head_sha, relayed: workflowFileOf(run) !== VERIFY_WORKFLOW };
  return run.event === "merge_group"
    ? { ...found, about: "group", branch: `${run.head_branch}` }
    : { ...found, about: "head" };
}
