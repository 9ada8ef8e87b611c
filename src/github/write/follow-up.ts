import { Problem } from "../../domain/errors/problem.ts";
import { type GitHub, isTransient } from "../client.ts";
import { marked, type Posted, postOnce } from "./post-once.ts";

/** Opens an issue. With `again`, an earlier job may already have done so, and its marker is looked for first. */
export async function openFollowUp(
  { api, repo }: GitHub,
  key: string,
  again: boolean,
  { title, body }: { title: string; body: string },
): Promise<Posted> {
  // People and links know an issue by its number, not by its id.
  const byNumber = <Issue extends { number: number }>(issue: Issue): Issue & { id: number } => ({
    ...issue,
    id: issue.number,
  });
  try {
    return await postOnce(
      key,
      async () => (await api.issues.listForRepo({ ...repo, state: "all", per_page: 100 })).data.map(byNumber),
      async () => {
        const { data } = await api.issues.create({ ...repo, title, body: marked(key, body), request: { retries: 0 } });
        return { data: byNumber(data) };
      },
      !again,
    );
  } catch (error) {
    if (isTransient(error)) throw error;
    throw new Problem(
      "deferral",
      "GitHub would not open the follow-up issue.",
      "Mend that and retry, or defer in another way.",
      (error as Error).message,
    );
  }
}
