import type { Standing } from "../../pipeline/surroundings.ts";
import { found, type GitHub } from "../client.ts";
import type { Authority } from "./commands/authority.ts";

/** Anyone may close an issue of their own, so only a writer's close counts. */
export async function issueStanding(
  { api, repo }: GitHub,
  authority: Authority,
  number: number,
): Promise<Standing["issue"]> {
  // It may have gone to a repository that the token cannot read, or been deleted.
  const issue = await found(api.issues.get({ ...repo, issue_number: number }), 410);
  if (!issue) return "gone";
  const { repository_url, state, closed_by } = issue;
  // A renamed repository redirects too.
  const redirected = !repository_url.toLowerCase().endsWith(`/${repo.owner}/${repo.repo}`.toLowerCase());
  if (redirected && repository_url !== (await api.repos.get(repo)).data.url) return "gone";
  return state === "closed" && closed_by?.type === "User" && (await authority.canWrite(closed_by.login))
    ? "closed"
    : "open";
}
