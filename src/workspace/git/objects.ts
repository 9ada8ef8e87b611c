import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { oneAtATime } from "../../domain/promises.ts";

interface GitObject {
  sha: string;
  type: string;
  content: Buffer;
}

/** One for each name, or undefined where there is none. */
export type ReadObjects = (names: string[]) => Promise<(GitObject | undefined)[]>;

const IDLE_MS = 2000;
/** A line break would put all later answers out of step, and git dies of a relative path. */
const UNSAFE = /[\n\r\0]|^[^:]*:\.\.?\//;

/** Reads through one `git cat-file --batch`, which starts when it is needed and ends when it is not. */
export function objectReader(
  start: () => ChildProcessWithoutNullStreams,
  failure: (stderr: string) => Error,
): ReadObjects {
  const inTurn = oneAtATime();
  let batch: Batch | undefined;
  return (names) =>
    inTurn(async () => {
      if (names.length === 0) return [];
      if (!batch?.child.stdin.writable) batch = new Batch(start(), failure);
      return batch.read(names.map((name) => (UNSAFE.test(name) ? "" : name)));
    });
}

class Batch {
  private readonly chunks: AsyncIterator<Buffer>;
  private readonly stderr: Promise<string>;
  private unread: Buffer = Buffer.alloc(0);
  private idle?: NodeJS.Timeout;

  constructor(
    readonly child: ChildProcessWithoutNullStreams,
    private readonly failure: (stderr: string) => Error,
  ) {
    this.chunks = child.stdout[Symbol.asyncIterator]();
    this.stderr = Promise.all([text(child.stderr), once(child, "spawn")]).then(([said]) => said, String);
    // A git that stops reading is reported by the end of its output.
    child.stdin.on("error", () => null);
  }

  async read(names: string[]): ReturnType<ReadObjects> {
    clearTimeout(this.idle);
    this.hold("ref");
    this.child.stdin.write(`${names.join("\n")}\n`);
    const objects: (GitObject | undefined)[] = [];
    while (objects.length < names.length) {
      while (!this.unread.includes("\n")) await this.fill(this.unread.length + 1);
      const header = `${await this.take(this.unread.indexOf("\n"))}`;
      const [, sha, type = "", size] = /^([\da-f]{40,}) (\w+) (\d+)$/.exec(header) ?? [];
      objects.push(sha ? { sha, type, content: await this.take(Number(size)) } : undefined);
    }
    this.hold("unref");
    this.idle = setTimeout(() => this.child.stdin.end(), IDLE_MS).unref();
    return objects;
  }

  /** An idle git must not keep this process from ending. */
  private hold(how: "ref" | "unref"): void {
    for (const handle of [this.child, ...this.child.stdio]) (handle as Socket)[how]();
  }

  /** That many bytes, less the line break that follows them. */
  private async take(length: number): Promise<Buffer> {
    await this.fill(length + 1);
    const taken = this.unread.subarray(0, length);
    this.unread = this.unread.subarray(length + 1);
    return taken;
  }

  private async fill(length: number): Promise<void> {
    const parts = [this.unread];
    for (let held = this.unread.length; held < length; ) {
      const { value, done } = await this.chunks.next();
      if (done) {
        this.child.stdin.destroy();
        throw this.failure(await this.stderr);
      }
      parts.push(value);
      held += value.length;
    }
    if (parts.length > 1) this.unread = Buffer.concat(parts);
  }
}
