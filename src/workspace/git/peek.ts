import { readFile } from "node:fs/promises";
import { join } from "node:path";

/**
 * The refs that match, for the price of a request or a read and no process. A pattern is a full name, and may hold `*`.
 * Undefined if that cannot be told so cheaply.
 */
export type Peek = (patterns: string[]) => Promise<Map<string, string> | undefined>;

const PATIENCE_MS = 2_000;
const FLUSH = "0000";
const LISTED = /^[\da-f]{4}([\da-f]{40}) (\S+)$/g;

const packet = (line: string): string => `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, "0")}${line}\n`;

/** The `ls-refs` command of git's protocol version 2, which uses none of the API's quota. */
export function peekOverHttp(url: string, authorization: string): Peek {
  const headers = {
    authorization,
    "git-protocol": "version=2",
    "content-type": "application/x-git-upload-pack-request",
  };
  return async (patterns) => {
    const prefixes = patterns.map((pattern) => packet(`ref-prefix ${pattern.split("*")[0]}`));
    const body = `${packet("command=ls-refs")}0001${prefixes.join("")}${FLUSH}`;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const lines = await fetch(`${url}/git-upload-pack`, { method: "POST", headers, body, signal })
      .then(async (response) => (await response.text()).split("\n"))
      .catch(() => []);
    if (lines.pop() !== FLUSH) return undefined;
    const listed = lines.flatMap((line) => [...line.matchAll(LISTED)]);
    if (listed.length < lines.length) return undefined;
    const wanted = patterns.map((pattern) => new RegExp(`^${pattern.replace(/\W/g, "\\$&").replaceAll("\\*", ".*")}$`));
    const refs = listed.map(([, sha = "", ref = ""]) => [ref, sha] as const);
    return new Map(refs.filter(([ref]) => wanted.some((pattern) => pattern.test(ref))));
  };
}

/** A ref that has just been pushed to is a file of its own. */
export function peekOnDisk(path: string): Peek {
  const read = async (ref: string): Promise<[string, string]> => {
    const text = await Promise.any([path, join(path, ".git")].map((gitDir) => readFile(join(gitDir, ref), "utf8")));
    return [ref, text.trim()];
  };
  return (refs) =>
    Promise.all(refs.map(read)).then(
      // A symbolic ref holds the name of another.
      (found) => (found.every(([, sha]) => /^[\da-f]+$/.test(sha)) ? new Map(found) : undefined),
      () => undefined,
    );
}
