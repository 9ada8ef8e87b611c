// The words that tie a pull request to its issue. They must follow the verdict, even where they stand among people's.

export interface Reference {
  issue: number;
  /** False while a requirement is not proven. */
  closes: boolean;
}

export const CLOSING = "close[sd]?|fix(?:e[sd])?|resolve[sd]?";
const CLOSES = "<!-- dev-genius:closes -->";
const PART_OF = "<!-- dev-genius:part-of -->";

export function referenceLine({ issue, closes }: Reference): string {
  return closes ? `Closes #${issue}` : `Part of #${issue}, which stays open.`;
}

/** For a template, in its own keyword if that is one which closes. The mark tells later what was written. */
export function markedReference({ issue, closes }: Reference, keyword = ""): string {
  const verb = new RegExp(`^(${CLOSING})$`, "i").test(keyword) ? keyword : "Closes";
  return closes ? `${verb} #${issue} ${CLOSES}` : `Part of #${issue} ${PART_OF}`;
}

/** Turns a marked reference round if the verdict has changed, unless a person has reworded it. */
export function withReferenceRenewed(text: string, reference: Reference): string {
  const stale = reference.closes
    ? `Part of #${reference.issue} ${PART_OF}`
    : `\\b(?:${CLOSING}) #${reference.issue} ${CLOSES}`;
  return text.replace(new RegExp(stale, "i"), markedReference(reference));
}

export function hasReference(text: string, { issue, closes }: Reference): boolean {
  return (
    text.includes(CLOSES) ||
    text.includes(PART_OF) ||
    (closes && new RegExp(`^(?:${CLOSING}) #${issue}\\b`, "im").test(text))
  );
}
