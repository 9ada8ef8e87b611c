import type { PastCommit } from "../../workspace/git/log.ts";
import type { Documents } from "../documents.ts";
import { historySignsOff } from "./history.ts";
import { WORKFLOW } from "./title-check.ts";

export const DCO_FILE = /^\.github\/dco\.ya?ml$/;
export const CONTRIBUTING = /^(\.github\/|docs\/)?contributing(\.(md|rst|txt|adoc))?$/i;

const DCO_ACTION = /^[ \t-]*uses:\s*\S*[/_-]dco\b/im;
// Many print the Certificate of Origin and ask for no trailer.
const ASKS =
  /Signed-off-by|--signoff|git commit (-\w+ )*-[a-z]*s\b|\b[Ss]ign(ed|ing)?[- ]off\b.*\b(commits?|DCO)\b|\b([Cc]ommits?|DCO)\b.*\bsign(ed)?[- ]off\b/s;
const WAIVES = /\b(no|not|never|don't|without|optional)\b/i;
const INSISTS = /\b(merged?|accept(ed)?|reject(ed)?|fails?|forget)\b/i;

/** What shows that commits must be signed off: a file, or "history". */
export function signOffSource(documents: Documents, commits: PastCommit[]): string | undefined {
  const asks = (path: string): boolean => {
    const told = documents
      .text(path)
      .split(/(?<=[.!?])\s|\n\s*\n/)
      .filter((sentence) => ASKS.test(sentence));
    // "Commits without it are not merged" asks for it, and "We do not require it" does not.
    const waivers = told.filter((sentence) => WAIVES.test(sentence) && !INSISTS.test(sentence));
    return told.length > 2 * waivers.length;
  };
  return (
    documents.find(DCO_FILE)[0] ??
    documents.find(WORKFLOW).find((path) => DCO_ACTION.test(documents.text(path))) ??
    documents.find(CONTRIBUTING).find(asks) ??
    (historySignsOff(commits) ? "history" : undefined)
  );
}
