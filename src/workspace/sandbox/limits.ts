import { readdirSync, readFileSync, readlinkSync, statfsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { availableParallelism, totalmem } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { orElse } from "../../domain/errors/or-else.ts";

// A limit on address space would break V8, the JVM and Go, which reserve far more than they use, and a runner's user
// has no cgroup of its own. So what a command really holds is measured from outside.

export interface Limits {
  memoryMegabytes: number;
  /** Threads count too, as they do for the kernel. */
  processes: number;
}

const MEGABYTE = 2 ** 20;
const PAUSE_MS = 100;
/** The kernel's own limit lies this much higher, so that ours is met first and can be named. */
const SPARE_PROCESSES = 1024;

export function limitsFrom({ memoryMegabytes, processes }: Partial<Limits>): Limits {
  const available = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return {
    memoryMegabytes: memoryMegabytes ?? Math.floor((0.8 * available) / MEGABYTE),
    processes: processes ?? Math.max(4096, 256 * availableParallelism()),
  };
}

/** For what grows faster than it is measured: the kernel refuses more processes, and ends these first if memory runs out. */
export function kernelLimits({ processes }: Limits): string {
  return `{ ulimit -u ${processes + SPARE_PROCESSES}; echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null`;
}

/**
 * Measures a sandbox until it passes a limit, and then says which, or until `ended`. `info` is the file in which
 * bubblewrap names the sandbox's first process, and `inMemory` are its folders whose files take up memory.
 */
export async function watch(
  info: string,
  inMemory: string[],
  limits: Limits,
  ended: AbortSignal,
): Promise<string | null> {
  while (await delay(PAUSE_MS, true, { signal: ended }).catch(() => false)) {
    // There is nothing to read while the sandbox starts or ends.
    const passed = await passedLimit(info, inMemory, limits).catch(() => null);
    if (passed)
      return `The command was ended at the sandbox's limit of ${limits[passed]} ${UNITS[passed]}. sandbox.${passed} in the settings changes that.`;
  }
  return null;
}

const UNITS: Record<keyof Limits, string> = {
  memoryMegabytes: "MB of memory, which includes the files in /tmp",
  processes: "processes and threads",
};

async function passedLimit(info: string, inMemory: string[], limits: Limits): Promise<keyof Limits | null> {
  const first = `/proc/${JSON.parse(readFileSync(info, "utf8"))["child-pid"]}`;
  const proc = `${first}/root/proc`;
  // Until bubblewrap has changed its root, this is the host's list of processes.
  if (readlinkSync(`${proc}/1/ns/pid`) !== readlinkSync(`${first}/ns/pid`)) return null;
  const ids = readdirSync(proc).filter((name) => /^\d+$/.test(name));
  if (ids.length > limits.processes) return "processes";
  const statuses = ids.map((id) => statusOf(`${proc}/${id}`));
  if (total(statuses, "Threads") > limits.processes) return "processes";

  const files = inMemory
    .map((folder) => statfsSync(`${first}/root${folder}`))
    .reduce((sum, { type, blocks, bfree, bsize }) => sum + (type === TMPFS ? (blocks - bfree) * bsize : 0), 0);
  // Shared memory is mostly those same files.
  const isOver = (texts: string[]): boolean =>
    1024 * total(texts, "RssAnon|VmSwap|Pss_Anon|SwapPss") +
      Math.max(1024 * total(texts, "RssShmem|Pss_Shmem"), files) >
    limits.memoryMegabytes * MEGABYTE;
  if (!isOver(statuses)) return null;
  // That counted a page once for each process that shares it. The exact count is slow.
  const exact = ids.map((id) => readFile(`${proc}/${id}/smaps_rollup`, "utf8").catch(() => statusOf(`${proc}/${id}`)));
  return isOver(await Promise.all(exact)) ? "memoryMegabytes" : null;
}

const TMPFS = 0x01021994;

const statusOf = (process: string): string => orElse(() => readFileSync(`${process}/status`, "utf8"), "");

function total(texts: string[], fields: string): number {
  const found = texts.join("\n").matchAll(new RegExp(`^(?:${fields}):\\s+(\\d+)`, "gm"));
  return [...found].reduce((sum, [, value]) => sum + Number(value), 0);
}
