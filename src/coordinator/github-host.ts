import type { GitHub } from "../github/client.ts";
import { dispatchStep, jobEnded } from "../github/jobs.ts";
import { Publisher } from "../github/publisher.ts";
import { readSettingsFile } from "../github/settings-file.ts";
import { parseSettings } from "../settings/parse.ts";
import type { Settings } from "../settings/schema.ts";
import type { Host } from "./host.ts";

export interface GitHubHost extends Host {
  github: GitHub;
  defaultBranch: string;
}

type Parts = Pick<GitHubHost, "github" | "defaultBranch" | "publisher" | "remote" | "secrets">;

/** The host for runs that live on GitHub, for the length of one job. */
export function githubHost(parts: Parts): GitHubHost {
  const { github, defaultBranch, secrets } = parts;
  const publisher = new Publisher(github, secrets);
  let settings: Promise<Settings> | undefined;
  return {
    ...parts,
    settings: () => {
      settings ??= readSettingsFile(github).then(parseSettings);
      return settings;
    },
    dispatch: (state, unit) => dispatchStep(github, defaultBranch, state, unit),
    publish: (ledger) => publisher.publish(ledger),
    jobEnded: (job) => jobEnded(github, job),
  };
}
