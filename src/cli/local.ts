import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Host, Worker } from "../coordinator/host.ts";
import { runJob } from "../coordinator/job.ts";
import type { Run } from "../coordinator/run.ts";
import type { Command, Order } from "../domain/command.ts";
import { liveUnits } from "../pipeline/state.ts";
import { parseSettings } from "../settings/parse.ts";
import { gitEnvironment } from "../workspace/git.ts";
import { Remote } from "../workspace/remote.ts";
import { Repository } from "../workspace/repository.ts";
import type { Secrets } from "../workspace/secrets.ts";
import type { Terminal } from "./terminal.ts";
import { UserRepository } from "./user-repository.ts";

/** The core's surroundings on a person's machine: the branches are in their repository, and the jobs in this process. */
export interface Local {
  user: UserRepository;
  host: Host;
  worker: Worker;
  terminal: Terminal;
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
  const repository = await Repository.create(join(scratch, "store.git"), gitEnvironment(process.env));
  const host: Host = {
    publisher: "cli",
    remote: Remote.onDisk(repository, user.gitDir),
    secrets,
    settings: async () => parseSettings((await user.settingsFile()).text),
    // `runJobs` finds what is due in the state, and the terminal follows the jobs themselves.
    dispatch: async () => undefined,
    publish: async () => undefined,
    jobEnded: async ({ id }) => !isRunning(Number(id)),
  };
  const worker: Worker = {
    job: { id: `${process.pid}` },
    scratch,
    model: { apiKey: process.env.ANTHROPIC_API_KEY, baseUrl: process.env.ANTHROPIC_BASE_URL || undefined },
    registryToken: process.env.DEV_GENIUS_REGISTRY_TOKEN || undefined,
    sandboxed,
    metered: false,
    hostEnv: process.env,
    // Whoever can write this log already owns the repository.
    confirmApproval: async () => null,
    report: terminal.report,
    signal,
  };
  return { user, host, worker, terminal };
}

export function orderFor(command: Command): Order {
  return { id: `cli-${randomUUID()}`, by: "maintainer", at: new Date().toISOString(), command };
}

/** Runs steps until the run needs a person, ends, or is interrupted. */
export async function runJobs({ host, worker }: Local, run: Run): Promise<void> {
  for (;;) {
    const attempt = liveUnits(run.state).find(({ status }) => status === "assigned")?.live?.id;
    if (!attempt || run.state.wait || worker.signal?.aborted) return;
    await runJob(host, worker, run, attempt);
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
