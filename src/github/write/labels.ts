import type { State } from "../../pipeline/state.ts";
import { found, type GitHub } from "../client.ts";

const STATE_LABELS = ["dg:running", "dg:needs-you", "dg:done"];

/** Empty for a run that ended with nothing to show. */
export function labelFor({ end, wait, paused, ready, otherBase }: State): string {
  if (end) return end.outcome === "merged" ? "dg:done" : "";
  if (wait || (ready ? otherBase : paused)) return "dg:needs-you";
  return ready ? "dg:done" : "dg:running";
}

/** The new label goes on first: closing an issue starts a job only while it carries one. */
export async function showLabel({ api, repo }: GitHub, issue: number, wanted: string): Promise<void> {
  const target = { ...repo, issue_number: issue };
  const { data } = await (wanted
    ? api.issues.addLabels({ ...target, labels: [wanted] })
    : api.issues.listLabelsOnIssue({ ...target, per_page: 100 }));
  for (const { name } of data)
    if (STATE_LABELS.includes(name) && name !== wanted) await found(api.issues.removeLabel({ ...target, name }));
}
