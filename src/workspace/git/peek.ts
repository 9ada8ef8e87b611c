import { readFile } from "node:fs/promises";
import { join } from "node:path";

// Where one ref is, for the price of a request or a read and no process. Undefined if that cannot be told so cheaply.

export type Peek = (ref: string) => Promise<string | undefined>;

const PATIENCE_MS = 2_000;

const packet = (line: string): string => `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, "0")}${line}\n`;

/** The `ls-refs` command of git's protocol version 2, which uses none of the API's quota. */
export function peekOverHttp(url: string, authorization: string): Peek {
  const headers = {
    authorization,
    "git-protocol": "version=2",
    "content-type": "application/x-git-upload-pack-request",
  };
  return async (ref) => {
    const body = `${packet("command=ls-refs")}0001${packet(`ref-prefix ${ref}`)}0000`;
    const listed = await fetch(`${url}/git-upload-pack`, {
      method: "POST",
      headers,
      body,
      signal: AbortSignal.timeout(PATIENCE_MS),
    })
      .then((response) => response.text())
      .catch(() => "");
    return [...listed.matchAll(/([\da-f]{40}) (\S+)/g)].find(([, , name]) => name === ref)?.[1];
  };
}

/** A ref that has just been pushed to is a file of its own. */
export function peekOnDisk(path: string): Peek {
  return (ref) =>
    Promise.any([path, join(path, ".git")].map((gitDir) => readFile(join(gitDir, ref), "utf8"))).then(
      (text) => text.trim(),
      () => undefined,
    );
}
