import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { constants, renameSync, writeFileSync } from "node:fs";
import { mkdir, open, readdir, readFile, rm, stat, utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { z } from "zod";
import { NOTHING_SPENT, Tally } from "../../domain/tally.ts";

// A process id says nothing once it is reused, or in another container. So a job holds a named pipe open, which the kernel
// closes however the job ends. Another machine cannot see that, and goes by how lately the job touched its record.

const JobRecord = z.object({ machine: z.string(), tallies: z.record(z.string(), Tally) });
type JobRecord = z.infer<typeof JobRecord>;

const JOB_ID = /^cli-[\da-f-]+$/;
const RECORD = "record.json";
const PIPE = "alive";
const BEAT_MS = 5_000;
const SILENCE_MS = 60_000;
const KEPT_MS = 90 * 24 * 3_600_000;

/** What each `dg` at work in a repository tells the others: that it lives, and what it has spent. */
export class JobRecords {
  readonly ownId = `cli-${randomUUID()}`;
  private readonly folder: string;

  constructor(gitDir: string) {
    this.folder = join(gitDir, "dev-genius", "jobs");
  }

  /** Keeps this job's record while `work` runs. If that fails, the record stays for whoever finds its claims open. */
  async keptDuring(work: (note: (attempt: string, tally: Tally) => void) => Promise<void>): Promise<void> {
    const own = join(this.folder, this.ownId);
    const file = join(own, RECORD);
    const record: JobRecord = { machine: await machineId(), tallies: {} };
    // Written before the call that it announces, and whole or not at all.
    const save = (): void => {
      writeFileSync(`${file}.new`, JSON.stringify(record), { flush: true });
      renameSync(`${file}.new`, file);
    };
    await mkdir(own, { recursive: true });
    // Some file systems have no pipes.
    const pipe = await promisify(execFile)("mkfifo", [join(own, PIPE)]).then(
      () => open(join(own, PIPE), constants.O_RDONLY | constants.O_NONBLOCK),
      () => undefined,
    );
    const beat = setInterval(() => utimes(file, new Date(), new Date()).catch(() => null), BEAT_MS).unref();
    try {
      save();
      await this.clearOld();
      await work((attempt, tally) => {
        record.tallies[attempt] = tally;
        save();
      });
    } finally {
      clearInterval(beat);
      await pipe?.close();
    }
    await rm(own, { recursive: true, force: true });
  }

  async ended(id: string): Promise<boolean> {
    const record = await this.read(id);
    if (!record) return true;
    const held = record.machine === (await machineId()) ? await isHeld(join(this.folder, id, PIPE)) : undefined;
    return !(held ?? (await silence(join(this.folder, id, RECORD))) < SILENCE_MS);
  }

  async tallyOf(id: string, attempt: string): Promise<Tally | undefined> {
    const record = await this.read(id);
    return record && (record.tallies[attempt] ?? NOTHING_SPENT);
  }

  private async read(id: string): Promise<JobRecord | undefined> {
    if (!JOB_ID.test(id)) return undefined;
    return readFile(join(this.folder, id, RECORD), "utf8")
      .then((text) => JobRecord.parse(JSON.parse(text)))
      .catch(() => undefined);
  }

  private async clearOld(): Promise<void> {
    for (const id of await readdir(this.folder)) {
      const folder = join(this.folder, id);
      if ((await silence(folder)) > KEPT_MS && (await this.ended(id)))
        await rm(folder, { recursive: true, force: true }).catch(() => null);
    }
  }
}

/** Containers have their kernel's boot id. Where there is none, there are no containers. */
function machineId(): Promise<string> {
  return readFile("/proc/sys/kernel/random/boot_id", "utf8").catch(() => hostname());
}

/** Undefined where the pipe cannot tell. */
function isHeld(pipe: string): Promise<boolean | undefined> {
  return open(pipe, constants.O_WRONLY | constants.O_NONBLOCK).then(
    (handle) => handle.close().then(() => true),
    (error: NodeJS.ErrnoException) => (error.code === "ENXIO" ? false : undefined),
  );
}

function silence(path: string): Promise<number> {
  return stat(path).then(
    ({ mtimeMs }) => Math.abs(Date.now() - mtimeMs),
    () => Number.POSITIVE_INFINITY,
  );
}
