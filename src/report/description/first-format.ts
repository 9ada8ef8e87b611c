import { AWAITS_DECISION, sortOut, type Theirs } from "./marks.ts";

// The first release marked only the end of its report, so that report is known by its fixed form.

const END = "<!-- dev-genius:end-of-report -->";
const HEADLINE = /^## \d+ of \d+ requirements? proven/m;
const HEADING = /^### (Not proven|Worth a look|Proven|Goal|Quality checks)$/;
const FIXED =
  /^(## \d+ of \d+ requirement|\*\*Root cause:\*\* |Closes #\d+$|Part of #\d+, which stays open\.$|At \w+, the suite has |\[The full report\]\(|`dg report` prints |Documents: \[)/;

/** `written` is the prose that such a report may hold, such as each plan's summary. */
export function theirsInFirstFormat(description: string, written: string[]): Theirs | undefined {
  const body = description.replaceAll(AWAITS_DECISION, "");
  const from = body.search(HEADLINE);
  if (from < 0) return undefined;
  const marked = body.indexOf(END, from);
  const lastFold = body.indexOf("</details>", body.lastIndexOf("<summary>Tasks and commits"));
  const to = marked >= 0 ? marked : lastFold > from ? lastFold + "</details>".length : body.length;
  const prose = new Set(written.flatMap((text) => text.split("\n")));
  const lines = body.slice(from, to).split("\n");
  let depth = 0;
  let isListed = false;
  const ours = lines.map((typed) => {
    const line = typed.trim();
    if (line === "<details>") depth++;
    const isFolded = depth > 0;
    if (line === "</details>") depth--;
    if (line.startsWith("#")) isListed = HEADING.test(line);
    if (isFolded || !line) return isFolded;
    return (
      HEADING.test(line) || FIXED.test(line) || prose.has(line) || (isListed && /^(\||- (?!\[[ xX]\]))/.test(line))
    );
  });
  return sortOut(body.slice(0, from), lines, ours, body.slice(to).replace(END, ""));
}
