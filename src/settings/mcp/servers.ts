import { Problem } from "../../domain/errors/problem.ts";
import { EXPERTS } from "../../domain/gate.ts";
import { ALL_EXPERTS, type ShownServer } from "../../domain/mcp.ts";
import { hashOf } from "../../pipeline/hash.ts";
import { filesUnder, type TeamFiles } from "../../workspace/git/team-files.ts";
import { SETTINGS_PATH, type Settings } from "../schema.ts";
import { nearest, shortened } from "../tidy.ts";
import { expertName } from "./schema.ts";

/** Where, among the team's files, the code of its own servers is. */
export const SERVER_FOLDER = "mcp";

/** Only variables with this prefix can be named, so no setting reaches one of the job's own. */
const SECRET_PREFIX = "DEV_GENIUS_MCP_";
const SECRET = /\$\{ *(?:DEV_GENIUS_MCP_)?(\w+) *\}/gi;

/** The servers of the settings. A hash covers all of one's settings and, for a command, the code that it could run. */
export function shownServers({ mcp }: Settings, files: TeamFiles): ShownServer[] {
  return Object.entries(mcp).map(([name, server]) => {
    const { command, url, mounts, tools, env, headers } = server;
    const code =
      command && [...filesUnder(files, SERVER_FOLDER)].map(([path, { bytes }]) => [path, bytes.toString("base64")]);
    const named = Object.values({ ...env, ...headers }).flatMap((value) => [...value.matchAll(SECRET)]);
    return {
      name,
      command,
      url,
      mounts,
      tools,
      hash: hashOf([server, code]),
      network: server.network || url !== undefined,
      secrets: [...new Set(named.map(([, secret = ""]) => variableOf(secret)))],
      experts: Object.fromEntries(Object.entries(server.experts).map(([typed, need]) => [expertName(typed), need])),
    };
  });
}

/** The values, with each `${NAME}` replaced by what `secret` gives for its variable. */
export function withSecrets(
  values: Record<string, string>,
  secret: (variable: string) => string,
): Record<string, string> {
  const filled = (value: string): string => value.replace(SECRET, (_, name) => secret(variableOf(name)));
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, filled(value)]));
}

/** Refuses a server that is given to nobody who exists. */
export function checkServerExperts(servers: ShownServer[], { packs }: Settings, files: TeamFiles): void {
  const added = Object.values(packs).flatMap((pack) =>
    Object.entries(pack.steps).map(([name, { expert }]) => expert ?? name),
  );
  // A plugin that is switched off, or plays no part in this flow, is not read. It is enough that its manifest has the name.
  const manifests = [...files].filter(([path]) => /\/plugin\.ya?ml$/i.test(path));
  const inPlugins = new Set(manifests.flatMap(([, { text }]) => text.toLowerCase().match(/[\w-]+/g) ?? []));
  const known = [...new Set([ALL_EXPERTS, ...EXPERTS, ...added])];
  for (const { name, experts } of servers) {
    const unknown = Object.keys(experts).find((expert) => !known.includes(expert) && !inPlugins.has(expert));
    if (unknown === undefined) continue;
    const meant = nearest(unknown, known);
    const message = `${SETTINGS_PATH}: mcp.${name}.experts.${shortened(unknown)} is not an expert.`;
    throw new Problem("settings", message, meant ? `Did you mean ${meant}?` : `Write one of ${known.join(", ")}.`);
  }
}

function variableOf(name: string): string {
  return `${SECRET_PREFIX}${name.toUpperCase()}`;
}
