import { Problem } from "../../domain/errors/problem.ts";
import { found, type GitHub } from "../client.ts";

/** Reads settings files on the default branch. One listing tells which of their names exist, so the others cost no request. */
export async function settingsReader(github: GitHub): Promise<(path: string) => Promise<string | null>> {
  const folder = await found(github.api.repos.getContent({ ...github.repo, path: ".github" }));
  const paths = Array.isArray(folder) ? folder.map(({ path }) => path) : [];
  return async (path) => (paths.includes(path) ? readSettingsFile(github, path) : null);
}

async function readSettingsFile({ api, repo }: GitHub, path: string): Promise<string | null> {
  const file = await found(api.repos.getContent({ ...repo, path }));
  if (!file) return null;
  if (Array.isArray(file) || file.type !== "file" || file.encoding !== "base64") {
    throw new Problem("settings", `${path} is not a small text file.`, "Replace it, or delete it to use the defaults.");
  }
  return new TextDecoder().decode(Buffer.from(file.content, "base64"));
}
