/** What follows a command's name in a comment. */
export interface Line {
  /** The rest of its line, as typed and `simplified`. */
  rest: string;
  words: string;
  /** The lines below it, each with the line break before it. */
  below: string;
  /** The command and its syntax, as inline code. */
  usage: string;
}

const COURTESY =
  /\b(?:(?:many )?thanks?(?: you| a lot)?|thx|cheers|lgtm|looks (?:good|great)(?: to me)?|go ahead|please|nice|great)\b|:\+1:|谢谢/gi;

/** Arguments in one spelling: half-width, lower case, single spaces, and no punctuation around them. */
export function simplified(args: string): string {
  const text = args.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  return text.replace(/^[ :,]+|(?<![ .,;:!?。、])[ .,;:!?。、]+$/g, "");
}

/** Punctuation that belongs to the command goes. The dot of `.gitignore` stays. */
export function anyText({ rest, below }: Pick<Line, "rest" | "below">): { text: string } {
  const first = rest.replace(/^(?:[:：。、，！]|[.,;!?]+(?=\s|$))/, "").trimStart();
  return { text: first ? (first + below).trimEnd() : below.replace(/^\s*\n/, "").trimEnd() };
}

export function someText(line: Line): { text: string } | string {
  const { text } = anyText(line);
  return text ? { text } : `That needs some text. Write ${line.usage}.`;
}

/** Whatever else is written below a yes could be a condition, which no agent would ever see. */
export function hasCondition(below: string): boolean {
  return simplified(below.replace(COURTESY, "")).replace(/[\p{P}\p{S}\p{M}\s]/gu, "") !== "";
}
