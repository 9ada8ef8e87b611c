import { Problem } from "../domain/errors/problem.ts";
import type { Event } from "../domain/events.ts";
import type { BuildOptions, Flow } from "../domain/flow.ts";
import { carriedOver } from "../pipeline/documents.ts";
import type { FlowName } from "../pipeline/flows/built-in.ts";
import { changesCode } from "../pipeline/flows/flows.ts";
import { without } from "../pipeline/flows/reshape.ts";
import type { State } from "../pipeline/state.ts";
import { composeFlow } from "../settings/compose.ts";
import { discoverPlugins } from "../settings/plugins/plugins.ts";
import type { Settings } from "../settings/schema.ts";
import { detectPack, TELLING_FILES } from "../testing/ecosystems/index.ts";
import { records } from "../workspace/git/git.ts";
import type { Remote } from "../workspace/git/remote.ts";
import type { TeamFiles } from "../workspace/git/team-files.ts";
import { refuseOtherStack } from "./other-stack.ts";

interface Occasion {
  name: FlowName;
  options: BuildOptions;
  settings: Settings;
  teamFiles: TeamFiles;
  base: string;
  /** The build that this one continues. */
  earlier?: State;
}

/** The flow of a new run, and the events that tell of its plugins and with which it takes over from the run before. */
export async function chooseFlow(
  remote: Remote,
  { name, options, settings, teamFiles, base, earlier }: Occasion,
): Promise<{ definition: Flow; events: Event[] }> {
  if (name === "idea" && !settings.commands.test) await refuseOtherStack(remote, base);
  const detected = changesCode(name) && !settings.pack ? detectPack(await tellingFiles(remote, base)) : undefined;
  const { plugins, events: found } = discoverPlugins(teamFiles, settings);
  const flow = composeFlow({ name, settings, detected, options, plugins });
  const carried = carriedOver(flow, earlier);
  if ("lacking" in carried) {
    const message = `The build cannot continue from ${flow.from}, because ${carried.lacking}.`;
    throw new Problem("usage", message, "Name an earlier stage, or leave --continue-from out.");
  }
  // A review runs no command, and so no plugin.
  const events = [...(changesCode(name) ? found : []), ...carried.events];
  return { definition: { ...flow, steps: without(flow.steps, carried.leftOut) }, events };
}

async function tellingFiles(remote: Remote, sha: string): Promise<Map<string, string>> {
  const repository = await remote.fetchPaths(sha, TELLING_FILES);
  const files = new Map<string, string>();
  for (const path of records(await repository.git(["ls-tree", "-z", "--name-only", sha, "--", ...TELLING_FILES])))
    files.set(path, (await repository.read(sha, path)) ?? "");
  return files;
}
