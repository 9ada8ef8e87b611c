import type { SpecPart } from "./spec.ts";

/** What is left of a line when case, spacing and markup are gone. Signs that carry meaning, such as `<`, stay. */
function essence(line: string): string {
  return line
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^[\s>+]+/, "")
    .replace(/\]\([^()\s]{0,500}\)/g, "")
    .replace(/\p{Pd}/gu, "-")
    .replace(/-(?!\d)|[\s*_`#|\\[\]\p{Quotation_Mark}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replaceAll("。", ".");
}

/** Finds the line on which a quotation starts, in the first part that has it. */
export function locateQuote(parts: SpecPart[]): (quote: string) => { file: string; line: number } | null {
  const indexed = parts.map(({ file, text }) => {
    const lines = text.split("\n").map(essence);
    let length = 0;
    const ends = lines.map((line) => {
      length += line.length;
      return length;
    });
    return { file, text: lines.join(""), ends };
  });
  return (quote) => {
    // A quotation that stops early often gains a full stop or an ellipsis.
    const wanted = quote
      .split("\n")
      .map(essence)
      .join("")
      .replace(/^\.{3}|\.{1,3}$/g, "");
    if (!/[\p{L}\p{N}]/u.test(wanted)) return null;
    for (const { file, text, ends } of indexed) {
      const at = text.indexOf(wanted);
      if (at >= 0) return { file, line: ends.findIndex((end) => end > at) + 1 };
    }
    return null;
  };
}
