import { clean } from "./escape.ts";

const MAX_CHARS = 20_000;

/**
 * A block that GitHub offers to commit in place of a review comment's lines. With no lines, it deletes them. What is
 * committed must be what was meant, so nothing is escaped or cut: it is null for lines that a comment cannot hold as they are.
 */
export function suggestionBlock(lines: string[]): string | null {
  const body = lines.map((line) => `${line.replace(/\r$/, "")}\n`).join("");
  const longest = (body.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  if (body.length > MAX_CHARS || longest > 16 || clean(body) !== body || body.includes("<!-- dev-genius")) return null;
  const marks = "`".repeat(longest + 1);
  return `${marks}suggestion\n${body}${marks}`;
}
