import { Problem } from "../domain/problem.ts";
import { found, type GitHub } from "./client.ts";

/** A settings file on the default branch, or null if there is none. */
export async function readSettingsFile({ api, repo }: GitHub, path: string): Promise<string | null> {
  const file = await found(api.repos.getContent({ ...repo, path }));
  if (!file) return null;
  if (Array.isArray(file) || file.type !== "file" || file.encoding !== "base64") {
    throw new Problem("settings", `${path} is not a small text file.`, "Replace it, or delete it to use the defaults.");
  }
  return new TextDecoder().decode(Buffer.from(file.content, "base64"));
}
