import type { PastCommit } from "../../workspace/git/log.ts";
import type { Documents } from "../documents.ts";
import { guideAsking } from "./contributing.ts";
import { historySignsOff } from "./history.ts";
import { WORKFLOW } from "./title-check.ts";

export const DCO_FILE = /^\.github\/dco\.ya?ml$/;

const DCO_ACTION = /^[ \t-]*uses:\s*\S*[/_-]dco\b/im;
// Many print the Certificate of Origin and ask for no trailer.
const TRAILER = /Signed-off-by|--signoff|git commit\b[^`\n]*? -[a-zA-Z]*s[a-zA-Z]*\b/;
const SIGN_OFF = /\bsign(s|ed|ing)?[- ]?off\b|\bsign(ed|ing)? (\w+ ){1,3}off\b/i;
const OF_COMMITS = /\b(commits|(each|every|your|a|the|git) commit|commit (messages?|sign)|DCO|certificate of origin)/i;
const APPROVER = "(maintainer|reviewer|owner|lead|team|member|committer)s?";
/** To sign off is also to approve. */
const APPROVAL = new RegExp(
  `\\b${APPROVER}('s)? (\\w+ ){0,3}signs?[- ]?off|off (from|by) (\\w+ ){0,3}${APPROVER}\\b|off on (?!(\\w+ ){0,3}commits?\\b)`,
  "i",
);

/** What shows that commits must be signed off: a file, or "history". */
export function signOffSource(documents: Documents, commits: PastCommit[]): string | undefined {
  const isAbout = (sentence: string): boolean =>
    TRAILER.test(sentence) || (SIGN_OFF.test(sentence) && OF_COMMITS.test(sentence) && !APPROVAL.test(sentence));
  return (
    documents.find(DCO_FILE)[0] ??
    documents.find(WORKFLOW).find((path) => DCO_ACTION.test(documents.text(path))) ??
    guideAsking(documents, isAbout) ??
    (historySignsOff(commits) ? "history" : undefined)
  );
}
