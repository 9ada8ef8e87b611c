import type { GitHub } from "../github/client.ts";
import { dispatchStep, jobEnded, jobTitle } from "../github/jobs.ts";
import { Publisher } from "../github/publisher.ts";
import { activeStepTitles, setSchedule } from "../github/schedule.ts";
import { readSettingsFile } from "../github/settings-file.ts";
import { type GateWriter, statusWriter } from "../github/statuses.ts";
import { parseSettings } from "../settings/parse.ts";
import { fetchTeamFiles } from "../workspace/team-files.ts";
import type { Host } from "./host.ts";

export interface GitHubHost extends Host {
  github: GitHub;
  defaultBranch: string;
  /** Every gate result goes through this. It writes commit statuses unless the door supplies another. */
  showGates: GateWriter;
  /** Turns the safety net on. It comes before a job's first change, so that the job may die at any point after. */
  arm(): Promise<void>;
}

type Parts = Pick<GitHubHost, "github" | "defaultBranch" | "publisher" | "job" | "remote" | "secrets"> &
  Partial<Pick<GitHubHost, "showGates">>;

/** The host for runs that live on GitHub. */
export function githubHost(parts: Parts): GitHubHost {
  const { github, defaultBranch, secrets, job, showGates = statusWriter(github) } = parts;
  const ended = async (id: string): Promise<boolean> => id !== job.id && jobEnded(github, id);
  const publisher = new Publisher(github, secrets, showGates, async (writer) => writer === job.id || ended(writer));
  return {
    ...parts,
    showGates,
    settings: once(async () => parseSettings(await readSettingsFile(github))),
    teamFiles: once(() => fetchTeamFiles(parts.remote, defaultBranch)),
    arm: once(() => setSchedule(github, true)),
    dispatch: (state, unit) => dispatchStep(github, defaultBranch, state, unit),
    publish: (ledger) => publisher.publish(ledger),
    showProgress: (ledger) => publisher.showProgress(ledger),
    jobEnded: ended,
    isQueued: async (state, unit) => (await activeStepTitles(github)).has(jobTitle(state, unit)),
  };
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
