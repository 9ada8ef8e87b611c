import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { composeFlow } from "../settings/compose.ts";
import { checkServerExperts, shownServers } from "../settings/mcp/servers.ts";
import { discoverPlugins } from "../settings/plugins/plugins.ts";
import type { Settings } from "../settings/schema.ts";
import { editedLayouts } from "../steps/templates.ts";
import { records } from "../workspace/git/git.ts";
import { checkLimits, TEAM_FOLDER, type TeamFiles, teamFile } from "../workspace/git/team-files.ts";
import type { UserRepository } from "./user-repository.ts";

/** Refuses whatever in the checkout's packs, plugins, templates and MCP servers the start of a run would refuse. */
export async function checkTeamFiles(
  user: UserRepository,
  settings: Settings,
): Promise<ReturnType<typeof discoverPlugins>> {
  const files = await filesIn(user);
  editedLayouts(files);
  const found = discoverPlugins(files, settings);
  for (const name of ["feature", "bug", "idea"] as const) composeFlow({ name, settings, plugins: found.plugins });
  checkServerExperts(shownServers(settings, files), settings, files);
  return found;
}

/** Those that a commit would hold, which a server's own node_modules are not. */
async function filesIn(user: UserRepository): Promise<TeamFiles> {
  const { out } = await user.git(
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    `${TEAM_FOLDER}/`,
  );
  const listed = [...new Set(records(out))].sort().flatMap((path) => {
    const found = lstatSync(join(user.root, path), { throwIfNoEntry: false });
    return found ? { path, size: found.size, mode: found.isFile() ? "100644" : "120000" } : [];
  });
  checkLimits(listed);
  return new Map(
    listed.map(({ path }) => [
      path.slice(TEAM_FOLDER.length + 1),
      teamFile(readFileSync(join(user.root, path)), false),
    ]),
  );
}
