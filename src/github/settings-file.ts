import { Problem } from "../domain/problem.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { found, type GitHub } from "./client.ts";

/** The settings file on the default branch, or null if there is none. */
export async function readSettingsFile({ api, repo }: GitHub): Promise<string | null> {
  const file = await found(api.repos.getContent({ ...repo, path: SETTINGS_PATH }));
  if (!file) return null;
  if (Array.isArray(file) || file.type !== "file" || file.encoding !== "base64") {
    throw new Problem(
      "settings",
      `${SETTINGS_PATH} is not a small text file.`,
      "Replace it, or delete it to use the defaults.",
    );
  }
  return new TextDecoder().decode(Buffer.from(file.content, "base64"));
}
