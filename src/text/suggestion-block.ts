import { clean } from "./escape.ts";

/** A block that GitHub offers to commit in place of a review comment's lines. With no lines, it deletes them. */
export function suggestionBlock(lines: string[]): string | null {
  return exactBlock(
    lines.map((line) => line.replace(/\r$/, "")),
    "suggestion",
    20_000,
  );
}

/** For code that is to be used as it stands, so nothing is escaped or cut. Null for lines that a comment cannot hold so. */
export function exactBlock(lines: string[], language: string, max: number): string | null {
  const body = lines.map((line) => `${line}\n`).join("");
  const longest = (body.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  if (body.length > max || longest > 16 || clean(body) !== body || body.includes("<!-- dev-genius")) return null;
  const marks = "`".repeat(longest + 1);
  return `${marks}${language}\n${body}${marks}`;
}
