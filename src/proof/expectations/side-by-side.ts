import type { ProofFinding } from "../../domain/outputs/proof.ts";
import type { Node } from "../../syntax/node.ts";
import type { Body } from "./bodies.ts";
import type { Check } from "./checks.ts";

type Difference = Pick<ProofFinding, "line" | "before" | "after">;

const MOST_LINES = 8;
const FIX = "Keep the earlier expectation, or have a maintainer approve the change.";

export function changedExpectation(file: string, message: string, more: Partial<ProofFinding> = {}): ProofFinding {
  return { code: "changed-expectation", level: "needs-approval", message, fix: FIX, file, ...more };
}

function excerpt(lines: string[]): string {
  const shown = lines.slice(0, MOST_LINES).map((line) => line.trim().slice(0, 200));
  return [...shown, ...(lines.length > MOST_LINES ? ["…"] : [])].join("\n");
}

/** The items that are left once each of the `others` has taken away one with the same key. */
export function onlyIn<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  const count = (key: string, by: number): number => counts.set(key, (counts.get(key) ?? 0) + by).get(key) ?? 0;
  for (const other of others) count(keyOf(other), 1);
  return items.filter((item) => count(keyOf(item), -1) < 0);
}

/** The lines of one text that the other lacks, whatever their order and indentation. */
export function linesOnlyIn(text: string, other: string): string[] {
  const plain = (line: string): string => line.trim().replace(/,$/, "");
  return onlyIn(text.split("\n"), other.split("\n"), plain).filter((line) => line.trim() !== "");
}

/** What a text has lost and gained, and the first line that it has gained. Empty for a binary file. */
export function difference(before: string, after: string): Difference {
  if (before.includes("\0") || after.includes("\0")) return {};
  const added = linesOnlyIn(after, before);
  const line = Math.max(1, after.split("\n").indexOf(`${added[0]}`) + 1);
  return { line, before: excerpt(linesOnlyIn(before, after)), after: excerpt(added) };
}

function whole({ declared: { node } }: Body): Node {
  return node.parent?.type === "decorated_definition" ? node.parent : node;
}

/** What differs in the test itself or, if nothing does, in its file. */
export function sideBySide(old: Body, lost: Check[], current: Body | undefined): Difference {
  const was = whole(old);
  if (!current) return { line: was.line, before: excerpt(was.text.split("\n")), after: "" };
  const is = whole(current);
  const claims = new Set(old.checks.map(({ claim }) => claim));
  const changed = current.checks.find(({ claim, node }) => !claims.has(claim) && is.holds(node));
  const line = changed?.node.line ?? is.line;
  for (const [before, after] of [[was, is] as const, [was.file, is.file] as const]) {
    const [gone, added] = [linesOnlyIn(before.text, after.text), linesOnlyIn(after.text, before.text)];
    if (gone.length > 0 || (added.length > 0 && before.text === was.text))
      return { line, before: excerpt(gone), after: excerpt(added) };
  }
  return {
    line,
    before: excerpt(lost.map(({ node }) => `${node.text.split("\n")[0]}`)),
    after: "(the same, but a helper, a fixture or a patch behind it has changed)",
  };
}
