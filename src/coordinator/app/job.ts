import { once } from "node:events";
import { mkdir, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Probot, ProbotOctokit } from "probot";
import { Busy } from "../../domain/errors/busy.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { isTransient } from "../../github/client.ts";
import { leasedJobId, leaseIsOver } from "../../github/lease.ts";
import { logLine } from "../../text/escape.ts";
import { removeCheckouts } from "../../workspace/remove.ts";
import { Secrets } from "../../workspace/secrets.ts";
import { openAppHost } from "./host.ts";
import type { Place, Work } from "./work.ts";

/** What the door gives the App. */
export interface App {
  probot: Probot;
  /** Speaks as the App itself, which reaches no repository. */
  api: ProbotOctokit;
  id: number;
  apiUrl: string;
  serverUrl: string;
  /** The level of each permission that the work needs. */
  permissions: Record<string, string>;
  gitEnv: Record<string, string>;
  concurrency: number;
  leaseMs: number;
  sweepMs: number;
}

const SCRATCH = "dev-genius-";
/** A job stops well before its lease is over, which allows for a request in flight and for clocks that differ. */
const PART_OF_LEASE = 0.8;

/**
 * Does one piece of work, with a token for its repository alone and a folder that lasts no longer. Logs what went wrong,
 * and tells whether another try may succeed.
 */
export async function performJob(
  app: App,
  place: Place,
  work: Work,
  arm: () => void,
  halt: AbortSignal,
): Promise<boolean> {
  const { owner, name, default_branch: defaultBranch, archived } = place.repository;
  const logger = app.probot.log.child({ repository: `${owner.login}/${name}`, work: work.name });
  let secrets = new Secrets([]);
  const warn = (line: string): void => logger.warn(logLine(secrets.redact(line)));
  const jobId = leasedJobId(Date.now() + app.leaseMs);
  const scratch = join(tmpdir(), `${SCRATCH}${jobId}`);
  const over = new AbortController();
  const { signal } = over;
  const end = (): void => over.abort();
  const timer = setTimeout(end, app.leaseMs * PART_OF_LEASE);
  halt.addEventListener("abort", end, { signal });

  const perform = async (): Promise<void> => {
    if (archived) throw new Problem("usage", "The repository is archived, and so is read-only.", "Unarchive it.");
    const token = await tokenFor(app, place, signal);
    secrets = new Secrets([token]);
    await mkdir(scratch, { mode: 0o700 });
    const access = { token, apiUrl: app.apiUrl, serverUrl: app.serverUrl, owner: owner.login, repo: name, signal };
    const parts = { access, appId: app.id, gitEnv: app.gitEnv, defaultBranch, jobId, scratch, secrets, arm };
    await work.perform(await openAppHost(parts), warn);
  };
  try {
    const stopped = once(signal, "abort").then(() => Promise.reject(new Busy("The job ran out of time.")));
    await Promise.race([perform(), stopped]);
    logger.info("Done");
    return false;
  } catch (error) {
    warn(error instanceof Problem ? `${error.message} ${error.fix}` : (error as Error).message);
    return isTransient(error);
  } finally {
    clearTimeout(timer);
    // With its requests refused and its repository gone, a job that is still going can change nothing.
    end();
    await removeCheckouts(scratch).catch((error) => warn(error.message));
  }
}

/** A new one each time, since it must outlast the job, and GitHub then says whether the installation still stands. */
async function tokenFor(
  { api, permissions }: App,
  { installation, repository }: Place,
  signal: AbortSignal,
): Promise<string> {
  const { data } = await api.rest.apps.createInstallationAccessToken({
    installation_id: installation.id,
    repository_ids: [repository.id],
    request: { signal },
  });
  const granted: Record<string, string | undefined> = data.permissions ?? {};
  const missing = Object.entries(permissions).filter(([name, level]) => ![level, "write"].includes(`${granted[name]}`));
  if (missing.length === 0) return data.token;
  throw new Problem(
    "usage",
    `The installation lacks ${missing.map((entry) => entry.join(": ")).join(", ")}.`,
    "Add that to the App's permissions, and have the installation's owner accept it.",
  );
}

/** Removes what a killed process left behind. */
export async function clearScratch(): Promise<void> {
  for (const name of await readdir(tmpdir()))
    if (name.startsWith(SCRATCH) && leaseIsOver(name.slice(SCRATCH.length)))
      await removeCheckouts(join(tmpdir(), name));
}
