import { randomUUID } from "node:crypto";
import { guardedAccess, type ModelAccess } from "../../agent/client.ts";
import type { Host, Worker } from "../../coordinator/host.ts";
import { runJob } from "../../coordinator/run/job.ts";
import type { Run } from "../../coordinator/run/run.ts";
import type { Command, GivenCommand } from "../../pipeline/commands/index.ts";
import { liveUnits } from "../../pipeline/state.ts";
import { parseSettings } from "../../settings/parse.ts";
import { installsIn } from "../../testing/install/stores.ts";
import { Remote } from "../../workspace/git/remote.ts";
import { readTeamFiles } from "../../workspace/git/team-files.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import type { Terminal } from "../terminal.ts";
import { UserRepository } from "../user-repository.ts";
import { JobRecords } from "./job-records.ts";

/** The core's surroundings on a person's machine: the branches are in their repository, and the jobs in this process. */
export interface Local {
  user: UserRepository;
  host: Host;
  worker: Worker;
  terminal: Terminal;
  records: JobRecords;
}

export const LOCAL_PREFIX = "local";

interface Parts {
  scratch: string;
  sandboxed: boolean;
  secrets: Secrets;
  terminal: Terminal;
  signal: AbortSignal;
}

export async function openLocal({ scratch, sandboxed, secrets, terminal, signal }: Parts): Promise<Local> {
  const user = await UserRepository.find(process.cwd());
  const repository = await user.privateView(scratch);
  const records = new JobRecords(user.gitDir);
  const host: Host = {
    publisher: "cli",
    remote: Remote.onDisk(repository, user.gitDir, (commit) => user.complete(commit)),
    secrets,
    settings: () => user.settingsFile().then(({ text, path }) => parseSettings(text, path)),
    async defaultHead() {
      const { ok, out } = await user.git("rev-parse", "--verify", `${await user.defaultBranch()}^{commit}`);
      return ok ? user.complete(out).then(() => out) : undefined;
    },
    async teamFiles() {
      const tip = await host.defaultHead();
      return tip ? readTeamFiles(repository.git, tip) : new Map();
    },
    job: { id: records.ownId },
    // `runJobs` finds what is due in the state, and the terminal follows the jobs themselves.
    dispatch: async () => undefined,
    isQueued: async () => true,
    showProgress: async () => undefined,
    publish: (eventLog) =>
      eventLog.record(({ end, published }) => (end && !published ? [{ type: "run.published" }] : [])),
    jobEnded: (id) => records.ended(id),
    tallyOf: (id, attempt) => records.tallyOf(id, attempt),
  };
  const worker: Worker = {
    scratch,
    model: modelAccess(secrets),
    registryToken: process.env.DEV_GENIUS_REGISTRY_TOKEN || undefined,
    installStore: installsIn(scratch),
    sandboxed,
    isOwnMachine: true,
    metered: false,
    hostEnv: process.env,
    // Whoever can write this log already owns the repository.
    confirmCommand: async () => null,
    report: terminal.report,
    interrupted: signal,
  };
  return { user, host, worker, terminal, records };
}

export function modelAccess(secrets: Secrets): ModelAccess {
  const { env } = process;
  return guardedAccess({ platform: env.DEV_GENIUS_MODEL_PLATFORM, env }, secrets);
}

export function givenNow(command: Command): GivenCommand {
  return { id: `cli-${randomUUID()}`, by: "maintainer", at: new Date().toISOString(), command };
}

/** Runs steps, those of one batch side by side, until the run needs a person, rests, ends or is interrupted. */
export function runJobs({ host, worker, records }: Local, run: Run): Promise<void> {
  return records.keptDuring((noteTally) => runDue(host, { ...worker, noteTally }, run));
}

async function runDue(host: Host, worker: Worker, run: Run): Promise<void> {
  const started = new Set<string>();
  const running = new Set<Promise<void>>();
  let poke = (): void => undefined;
  // A claim can make room for another developer, so a job's start is worth a look as much as its end.
  const watched: Worker = {
    ...worker,
    report(activity) {
      worker.report(activity);
      if (activity.kind === "started") poke();
    },
  };
  try {
    for (;;) {
      const poked = new Promise<void>((resolve) => {
        poke = resolve;
      });
      const idle = running.size === 0;
      await run.refresh();
      for (const { status, live } of worker.interrupted?.aborted ? [] : liveUnits(run.state)) {
        if (status !== "assigned" || !live || started.has(live.id)) continue;
        started.add(live.id);
        const job: Promise<void> = runJob(host, watched, run.fork(), live.id).then(() => void running.delete(job));
        running.add(job);
      }
      // A job that ended while the board was being read may have assigned more.
      if (running.size === 0 && idle) return;
      if (running.size > 0) await Promise.race([poked, ...running]);
    }
  } finally {
    await Promise.allSettled(running);
  }
}
