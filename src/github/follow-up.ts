import { Problem } from "../domain/problem.ts";
import { type GitHub, isPassing } from "./client.ts";

/** Opens an issue. With `again`, an earlier job may already have done so, and its marker is looked for first. */
export async function openFollowUp(
  { api, repo }: GitHub,
  key: string,
  again: boolean,
  { title, body }: { title: string; body: string },
): Promise<{ id: number; url: string }> {
  const marker = `<!-- dev-genius:${key} -->`;
  const recent = again ? (await api.issues.listForRepo({ ...repo, state: "all", per_page: 100 })).data : [];
  const earlier = recent.find((issue) => issue.user?.type === "Bot" && issue.body?.startsWith(marker));
  if (earlier) return { id: earlier.number, url: earlier.html_url };
  try {
    const { data } = await api.issues.create({ ...repo, title, body: `${marker}\n${body}`, request: { retries: 0 } });
    return { id: data.number, url: data.html_url };
  } catch (error) {
    if (isPassing(error)) throw error;
    throw new Problem(
      "deferral",
      "GitHub would not open the follow-up issue.",
      "Mend that and retry, or defer in another way.",
      (error as Error).message,
    );
  }
}
