import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { Problem } from "../domain/problem.ts";
import { composeFlow } from "../settings/compose.ts";
import { checkServerExperts, shownServers } from "../settings/mcp.ts";
import { discoverPlugins } from "../settings/plugins.ts";
import type { Settings } from "../settings/schema.ts";
import { editedLayouts } from "../steps/shared/templates.ts";
import { TEAM_FOLDER, type TeamFile, type TeamFiles, teamFile } from "../workspace/team-files.ts";

/** Refuses whatever in the checkout's packs, plugins, templates and MCP servers the start of a run would refuse. */
export async function checkTeamFiles(root: string, settings: Settings): Promise<ReturnType<typeof discoverPlugins>> {
  const files = await filesIn(join(root, TEAM_FOLDER));
  editedLayouts(files);
  const found = discoverPlugins(files, settings);
  for (const name of ["feature", "bug", "idea"] as const) composeFlow({ name, settings, plugins: found.plugins });
  checkServerExperts(shownServers(settings, files), settings, files);
  return found;
}

async function filesIn(folder: string): Promise<TeamFiles> {
  const entries = existsSync(folder) ? await readdir(folder, { recursive: true, withFileTypes: true }) : [];
  const paths = entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => ({ entry, path: join(entry.parentPath, entry.name) }));
  const files = new Map<string, TeamFile>();
  for (const { entry, path } of paths.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const name = relative(folder, path).replaceAll(sep, "/");
    if (!entry.isFile())
      throw new Problem("settings", `${TEAM_FOLDER}/${name} is a link.`, "Put the file itself there.");
    files.set(name, teamFile(await readFile(path), false));
  }
  return files;
}
