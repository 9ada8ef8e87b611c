import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { orElse } from "../../domain/errors/or-else.ts";
import { removeTree } from "../remove.ts";
import { Output } from "./output.ts";
import type { Pipes, ShellResult } from "./shell.ts";

export interface Launch {
  program: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  seconds: number;
  signal?: AbortSignal;
  /** Files that the program finds open as descriptors 3 and up. */
  files?: [path: string, flags: "r" | "w"][];
  /** Runs beside the program. It ends the program by giving the reason. */
  watch?: (ended: AbortSignal) => Promise<string | null>;
  pipes?: Pipes;
}

/** How long to wait for the end of the output, which a process that left the group can hold open for ever. */
const DRAIN_MS = 2000;

/** Lends a private folder for the pipes, sockets and files of one command. */
export async function withScratch<T>(use: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = await mkdtemp(join(tmpdir(), "dg-"));
  try {
    return await use(scratch);
  } finally {
    removeTree(scratch);
  }
}

/** Runs a program in a process group of its own, which ends with it. An abort rejects, so it is never taken for a result. */
export async function runProcess(launch: Launch, scratch: string): Promise<ShellResult> {
  // One pipe for both streams keeps their order. Node's own pipes are sockets, on which `> /dev/stderr` fails.
  const pipe = join(scratch, "output");
  await promisify(execFile)("mkfifo", [pipe], { env: { PATH: `/usr/bin:/bin:${launch.env.PATH}` } });
  launch.signal?.throwIfAborted();
  const output = new Output();
  const reader = new Socket({ fd: openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  reader.setEncoding("utf8").on("data", (chunk: string) => output.add(chunk));
  const drained = new Promise((resolve) => reader.on("close", resolve).on("error", resolve));
  try {
    const ending = await supervise(start(launch, pipe), launch);
    await Promise.race([drained, delay(DRAIN_MS, null, { ref: false })]);
    launch.signal?.throwIfAborted();
    if (ending.exceeded) output.add(`\n${ending.exceeded}\n`);
    return { ...ending, output: output.text() };
  } finally {
    reader.destroy();
  }
}

function start({ program, args, env, cwd, files = [], pipes }: Launch, pipe: string): ChildProcess {
  const writer = openSync(pipe, constants.O_WRONLY);
  const extra = files.map(([path, flags]) => openSync(path, flags));
  try {
    const ends = pipes ? (["pipe", "pipe"] as const) : (["ignore", writer] as const);
    const child = spawn(program, args, { env, cwd, detached: true, stdio: [...ends, writer, ...extra] });
    // A program that stops reading is reported by its exit.
    if (pipes && child.stdin) pipes.input.pipe(child.stdin).on("error", () => null);
    if (pipes) child.stdout?.pipe(pipes.output);
    return child;
  } finally {
    for (const descriptor of [writer, ...extra]) closeSync(descriptor);
  }
}

async function supervise(
  child: ChildProcess,
  { seconds, signal, watch }: Launch,
): Promise<Omit<ShellResult, "output">> {
  // This fails if nobody is left in the group.
  const end = (): void => void orElse(() => child.pid && process.kill(-child.pid, "SIGKILL"), undefined);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    end();
  }, seconds * 1000);
  signal?.addEventListener("abort", end);
  const ended = new AbortController();
  try {
    const exit = once(child, "exit");
    const exceeded = await Promise.race([exit.then(() => null), ...(watch ? [watch(ended.signal)] : [])]);
    if (exceeded) end();
    await exit;
    if (exceeded) return { exitCode: null, timedOut: false, exceeded };
    return { exitCode: timedOut ? null : child.exitCode, timedOut };
  } finally {
    ended.abort();
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    end();
    child.stdout?.destroy();
  }
}
