import { z } from "zod";
import { Finding, type KeptFinding } from "../../domain/outputs/finding.ts";
import { blocksOf } from "../../text/blocks.ts";
import { fence } from "../../text/escape.ts";
import { paragraphs } from "../../text/wording.ts";
import type { FileDiff } from "../shared/diff.ts";
import { fromRoot } from "./judge.ts";

/** It names its lines by their text, since a miscounted number would replace the wrong ones. */
const Replacement = z.object({
  before: z.string().describe("Whole lines of one hunk as they now stand, indented, without the margin or the +"),
  after: z.string().describe("The lines that take their place. Empty to delete them"),
});

export const FixableFinding = Finding.extend({ replacement: Replacement.optional() });
export type FixableFinding = z.infer<typeof FixableFinding>;

/** A replacement becomes a suggestion if it is sure which lines of the diff it is for. Otherwise it is shown as code. */
export function withSuggestion(
  { replacement, ...finding }: FixableFinding,
  diffs: FileDiff[],
): Finding & Pick<KeptFinding, "suggestion"> {
  const rows = diffs.find(({ path }) => path === fromRoot(finding.file))?.rows ?? [];
  const shown = new Map(rows.flatMap(({ line, text }) => (line ? [[line, text.slice(1)]] : [])));
  if (!replacement) {
    // A block in the prose says nothing of its range, so only one line can be taken to replace the finding's.
    const [block, another] = blocksOf(finding.fix).filter(({ language }) => language === "suggestion");
    const isPlain = block && !another && !block.text.includes("\n") && shown.has(finding.line);
    if (!isPlain) return finding;
    const words = blocksOf(finding.fix).filter(({ language }) => language !== "suggestion");
    const fix = paragraphs(...words.map(({ text, language }) => (language === undefined ? text.trim() : fence(text))));
    const suggestion = { line: finding.line, lastLine: finding.line, newLines: linesOf(block.text) };
    return { ...finding, fix: fix || "Apply the suggestion.", suggestion };
  }
  const [before, newLines] = [linesOf(replacement.before), linesOf(replacement.after)];
  const places = [...shown.keys()].filter(
    (first) =>
      before.length > 0 && before.every((text, offset) => shown.get(first + offset)?.trimEnd() === text.trimEnd()),
  );
  const around = places.filter((first) => first <= finding.line && finding.line < first + before.length);
  const [line, other] = around.length > 0 ? around : places;
  if (before.join("\n") === newLines.join("\n")) return finding;
  if (line === undefined || other !== undefined)
    return { ...finding, fix: paragraphs(finding.fix, newLines.length > 0 && fence(replacement.after)) };
  return { ...finding, suggestion: { line, lastLine: line + before.length - 1, newLines } };
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}
