import type { Documents } from "../documents.ts";

export const CONTRIBUTING = /^(\.github\/|docs\/)?contributing(\.(md|rst|txt|adoc))?$/i;

/** A denial counts only if it is of the need, or of the thing itself. */
const WAIVES =
  /(\bnot|n['’]t|\bnever|\bno longer) (\w+ )?(need|require|necessary|mandatory|enforce|have to|ask)|(\bno|\b(do|need) not|n['’]t) ((need|use|follow|add|include|to|for|an?) )*\W?(sign|DCO|conventional|git commit|--signoff)|\boptional\b/i;
const INSISTS = /\b(merged?|accept(ed)?|reject(ed)?|fails?|forget)\b/i;

/** The guide for contributors that asks for something, given which sentences are about that. */
export function guideAsking(documents: Documents, isAbout: (sentence: string) => boolean): string | undefined {
  return documents.find(CONTRIBUTING).find((path) => {
    const told = documents
      .text(path)
      .split(/(?<=[.!?])\s|\n\s*\n/)
      .map((sentence) => sentence.replace(/\s+/g, " "))
      .filter(isAbout);
    // "Commits without it are not merged" asks for it, and "We do not require it" does not.
    const waivers = told.filter((sentence) => WAIVES.test(sentence) && !INSISTS.test(sentence));
    return told.length > 2 * waivers.length;
  });
}
