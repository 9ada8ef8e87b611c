import { labelsToCopy } from "../conventions/labels.ts";
import { readTemplate, templatePaths } from "../conventions/pull-template.ts";
import type { PullCustoms } from "../domain/pull-customs.ts";
import type { ConventionSettings } from "../settings/conventions.ts";
import { records } from "../workspace/git/git.ts";
import { TEAM_FOLDER } from "../workspace/git/team-files.ts";
import type { Host } from "./host.ts";

/** How an issue is filed, and who asked for the run. A run in the CLI has none of it. */
export interface Filing {
  labels: string[];
  milestone?: number;
  by: string;
}

export async function pullCustoms(host: Host, settings: ConventionSettings, filing?: Filing): Promise<PullCustoms> {
  return {
    ...(await readTemplates(host, settings.pullRequestTemplate)),
    labels: labelsToCopy(filing?.labels ?? [], settings.labels),
    milestone: settings.milestone === false ? undefined : filing?.milestone,
    reviewer: settings.requestReview === false ? undefined : filing?.by,
  };
}

async function readTemplates(host: Host, setting?: string): Promise<Pick<PullCustoms, "templates" | "unread">> {
  const tip = setting === "none" ? undefined : await host.defaultHead();
  if (!tip) return { templates: [], unread: [] };
  // This brings every name in the tree, and no file that a starting job does not read anyway.
  const { git } = await host.remote.fetchPaths(tip, [`${TEAM_FOLDER}/packs/`]);
  const entries = new Map(
    records(await git(["ls-tree", "-r", "-z", tip])).flatMap((record) => {
      const [, mode = "", sha = "", path] = /^(\d+) blob (\w+)\t(.*)$/s.exec(record) ?? [];
      return path ? [[path, { mode, sha }] as const] : [];
    }),
  );
  const paths = templatePaths([...entries.keys()], setting);
  if (paths.length === 0)
    return {
      templates: [],
      unread: setting ? [{ path: setting, reason: "the default branch has no such template" }] : [],
    };

  const names = paths.map((path) => `${entries.get(path)?.sha}`);
  const holder = await host.remote.fetchPaths(tip, paths);
  const contents = await holder.git.contents(names);
  const read = paths.map((path, index) => readTemplate(path, `${entries.get(path)?.mode}`, contents[index] as Buffer));
  return { templates: read.filter((each) => "text" in each), unread: read.filter((each) => "reason" in each) };
}
