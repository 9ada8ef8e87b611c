import { fence } from "../../text/escape.ts";
import { exactBlock, suggestionBlock } from "../../text/suggestion-block.ts";
import { count, paragraphs, sentences } from "../../text/wording.ts";
import type { Review } from "./review.ts";

const MOST_SUGGESTIONS = 50;
const MAX_PATCH = 55_000;
/** The head of a text file's diff that keeps its name and its mode. */
const EDITED = /^diff --git .*\nindex \S+ 100\d+\n--- a\/(.+?)\t?\n\+\+\+ b\/\1\t?\n/;

/** The lines from `first` to `last` become `lines`. */
interface Replacement {
  first: number;
  last: number;
  lines: string[];
}

/**
 * A change to a branch that cannot be pushed to. `shown` has the pull request's own diff of each file, since GitHub takes
 * a comment only there. A file is either all suggestions or all patch, so that each applies whether or not the other has.
 */
export function offerOf(head: string, patch: string, shown: Map<string, string>): Review {
  const comments: Review["comments"] = [];
  let rest = "";
  for (const file of patch.split(/(?<=\n)(?=diff --git )/)) {
    const suggestions = suggestionsFor(file, shown);
    if (suggestions && comments.length + suggestions.length <= MOST_SUGGESTIONS) comments.push(...suggestions);
    else rest += file;
  }
  const opening = `Dev-Genius cannot push to this branch, so here is the change for ${head.slice(0, 10)}.`;
  const batch =
    comments.length > 0 &&
    `Commit ${comments.length > 1 ? `the ${count(comments.length, "suggestion")} together, as one batch` : "the suggestion"}.`;
  return {
    commit: head,
    body: paragraphs(
      sentences(opening, batch),
      rest && patchText(rest, batch ? "The rest is a patch" : "It is a patch"),
    ),
    bodyAlone: paragraphs(opening, patchText(patch, "It is a patch")),
    comments,
  };
}

function patchText(patch: string, lead: string): string {
  const exact = exactBlock(patch.replace(/\n$/, "").split("\n"), "diff", MAX_PATCH);
  if (exact) return paragraphs(`${lead}, for \`git apply\`:`, exact);
  const why = "It is too long for a comment, or has characters that one cannot hold, so make it by hand:";
  return paragraphs(`${lead}. ${why}`, fence(patch, "diff", MAX_PATCH));
}

function suggestionsFor(file: string, shown: Map<string, string>): Review["comments"] | null {
  const path = EDITED.exec(file)?.[1];
  // A suggestion cannot say how a file or a line ends.
  if (!path || /^\\ No newline|\r/m.test(file)) return null;
  const ranges = [...(shown.get(path) ?? "").matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].map(
    ([, start, size = "1"]) => ({
      first: Number(start),
      last: Number(start) + Number(size) - 1,
    }),
  );
  const comments: Review["comments"] = [];
  for (const replacement of file
    .split(/(?<=\n)(?=@@ )/)
    .slice(1)
    .flatMap(replacementsOf)) {
    if (!replacement) return null;
    const { first, last, lines } = replacement;
    const body = suggestionBlock(lines);
    const isShown = ranges.some((range) => range.first <= first && last <= range.last);
    if (!body || !isShown || first <= (comments.at(-1)?.line ?? 0)) return null;
    comments.push({ path, startLine: first < last ? first : undefined, line: last, body });
  }
  return comments.length > 0 ? comments : null;
}

/** A suggestion replaces at least one line, so an addition takes in a neighbour. Null stands for one that has none. */
function replacementsOf(hunk: string): (Replacement | null)[] {
  const [header = "", ...rows] = hunk.replace(/\n$/, "").split("\n");
  const isChange = (row?: string): boolean => row?.[0] === "+" || row?.[0] === "-";
  const replacements: (Replacement | null)[] = [];
  let line = Number(/^@@ -(\d+)/.exec(header)?.[1]);
  for (let at = 0; at < rows.length; at++, line++) {
    const start = at;
    while (isChange(rows[at])) at++;
    if (at === start) continue;
    const lines = rows.slice(start, at).flatMap((row) => (row[0] === "+" ? row.slice(1) : []));
    const removed = at - start - lines.length;
    const [above, below] = [rows[start - 1], rows[at]];
    if (removed > 0) replacements.push({ first: line, last: line + removed - 1, lines });
    else if (above !== undefined)
      replacements.push({ first: line - 1, last: line - 1, lines: [above.slice(1), ...lines] });
    else replacements.push(below === undefined ? null : { first: line, last: line, lines: [...lines, below.slice(1)] });
    line += removed;
  }
  return replacements;
}
