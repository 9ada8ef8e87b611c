import { execFile, spawn } from "node:child_process";
import { objectReader, type ReadObjects } from "./objects.ts";

interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  cwd?: string;
  /** Past this it is ended, and its error has a null exit code. */
  seconds?: number;
}

export class GitError extends Error {
  /** Whether the command talks to a remote, so that the fault may lie there or on the way. */
  readonly reachedOut: boolean;

  constructor(
    args: string[],
    readonly stdout: string,
    readonly stderr: string,
    readonly exitCode?: unknown,
  ) {
    const command = args.find((arg, index) => arg !== "-c" && args[index - 1] !== "-c");
    super(`git ${command} failed: ${stderr.trim()}`);
    this.reachedOut = ["fetch", "push", "ls-remote"].includes(`${command}`);
  }
}

/** Whether git only answered that it found nothing, which it does by failing. */
export function foundNothing(error: unknown): boolean {
  return error instanceof GitError && error.exitCode === 1;
}

export interface Git {
  /** Standard output, exactly as written. */
  (args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  objects: ReadObjects;
  /** The contents of objects that must be there. */
  contents(ids: string[]): Promise<Buffer[]>;
}

// No login holds a dot, so the commits are never credited to a stranger who has registered the name.
const addressAt = (host: string): string => `dev-genius.bot@users.noreply.${host}`;
const IDENTITY = { name: "Dev-Genius", email: addressAt("github.com") };

// With no user or system configuration there is no filter, driver or helper that an attributes file could name.
const SEALED = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_AUTHOR_NAME: IDENTITY.name,
  GIT_AUTHOR_EMAIL: IDENTITY.email,
  GIT_COMMITTER_NAME: IDENTITY.name,
  GIT_COMMITTER_EMAIL: IDENTITY.email,
  LC_ALL: "C",
};
const CONFIG = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.quotePath=false", "gc.auto=0"].flatMap(
  (setting) => ["-c", setting],
);
const BATCH = ["cat-file", "--batch"];

/** Git as the harness runs it. `env` is all it inherits, and needs a PATH. */
export function sealedGit(env: Record<string, string>, cwd?: string): Git {
  // Not execa: it is slow to load, and a job starts enough processes for its cost per call to show.
  function bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const child = execFile(
        "git",
        [...CONFIG, ...args],
        {
          env: { ...SEALED, ...env, ...options.env },
          cwd: options.cwd ?? cwd,
          timeout: (options.seconds ?? 0) * 1000,
          encoding: "buffer",
          maxBuffer: 500_000_000,
        },
        (error, stdout, stderr) =>
          error ? reject(new GitError(args, `${stdout}`, `${stderr}` || error.message, error.code)) : resolve(stdout),
      );
      // A git that stops reading is reported by its exit.
      child.stdin?.on("error", () => null).end(options.input);
    });
  }
  const text = async (args: string[], options?: GitOptions): Promise<string> => (await bytes(args, options)).toString();
  const objects = objectReader(
    () => spawn("git", [...CONFIG, ...BATCH], { env: { ...SEALED, ...env }, cwd }),
    (stderr) => new GitError(BATCH, "", stderr),
  );
  const contents = async (ids: string[]): Promise<Buffer[]> =>
    (await objects(ids)).map((object, index) => {
      if (!object) throw new GitError(BATCH, "", `The object ${ids[index]} is missing from the repository.`);
      return object.content;
    });
  return Object.assign(text, { bytes, objects, contents });
}

/** The records of `-z` output. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

const INHERITED = /^(PATH|TMPDIR|(https?|no|all)_proxy|GIT_SSL_CAINFO|SSL_CERT_(FILE|DIR))$/i;

/** The part of a process's environment that git needs to start and to reach a server, and our address there. */
export function gitEnvironment(env: Record<string, string | undefined>): Record<string, string> {
  const email = addressAt(URL.parse(env.GITHUB_SERVER_URL ?? "")?.hostname || "github.com");
  const kept = Object.entries(env).flatMap(([name, value]) => (value && INHERITED.test(name) ? [[name, value]] : []));
  return { ...Object.fromEntries(kept), GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_EMAIL: email };
}
