import type { State } from "../../pipeline/state.ts";
import { plain } from "../../text/escape.ts";
import { paragraphs } from "../../text/wording.ts";

const TRAILER = "Dev-Genius-Run: ";

/** GitHub acts on mentions, closing keywords and CI markers in commit messages too. */
export function commitMessage({ run }: State, subject: string, body?: string): string {
  const wrapped =
    body &&
    plain(body, 1_000)
      .replace(/(.{1,72})(?: |$)/g, "$1\n")
      .trimEnd();
  return `${paragraphs(plain(subject, 100), wrapped, TRAILER + run)}\n`;
}

/** The run that a commit's message says made it. */
export function runOfCommit(message: string): string | undefined {
  const last = `${message.trimEnd().split("\n").at(-1)}`;
  return last.startsWith(TRAILER) ? last.slice(TRAILER.length) : undefined;
}
