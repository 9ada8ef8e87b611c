import type { State } from "../../pipeline/state.ts";
import { plain } from "../../report/text.ts";

/** GitHub acts on mentions, closing keywords and CI markers in commit messages too. */
export function commitMessage({ run }: State, subject: string, body?: string): string {
  const wrapped =
    body &&
    plain(body, 1_000)
      .replace(/(.{1,72})(?: |$)/g, "$1\n")
      .trimEnd();
  return `${[plain(subject, 100), wrapped, `Dev-Genius-Run: ${run}`].filter(Boolean).join("\n\n")}\n`;
}
