import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { groupedBy } from "../domain/lists.ts";
import { findSpecs, MARKDOWN, markdownIn, pathKey, specLookup } from "./layouts.ts";
import { narrow } from "./markdown.ts";
import type { SpecRef } from "./spec.ts";

/** A Markdown path in backticks, quotes or angle brackets may hold spaces. Any other word ends at one. */
const WORD = /[`"<]([^`"<>\n]{1,300}\.md)[`">]|(?:https?:\/\/)?[\p{L}\p{M}\p{N}_.%@+~/\\#-]+/giu;
const IN_REPOSITORY = /^https?:\/\/(?:raw\.[^/]+\/[^/]+\/[^/]+|[^/]+\/[^/]+\/[^/]+\/(?:blob|tree|raw))\/(.+)/i;
const SPEC_FOLDER = /(?:^|\/)(?:\.di|\.kiro|\.boss|_bmad-output)(?:\/|$)|openspec\/changes/i;
const SPEC_WORDS = "specs?|specifications?|prd|rfc|requirements?|design(?: doc(?:ument)?)?|proposal";
const NAMED_AS_SPEC = new RegExp(`(?:^|[/_. -])(?:${SPEC_WORDS}|rfcs|prds|proposals)(?:[/_. -]|\\d)`, "i");
const PRESENTED = new RegExp(
  `(?:\\b(?:(?:${SPEC_WORDS})(?: (?:is|are|file))?(?: (?:in|at|from|here))?|implements?|implementing|build|follow|according to|as per|per|based on|` +
    "(?:described|specified|defined|detailed|outlined|laid out|set out) (?:in|at|by))(?: the)?|按照|根据|依据|实现|规格|需求|仕様)$",
  "i",
);
const PRESENTED_AFTER = new RegExp(
  `^(?:(?:is|has|as|for) (?:the|our) (?:full )?)?(?:${SPEC_WORDS})\\b|^(?:describes|specifies)\\b`,
  "i",
);
const EDITED =
  /(?:\b(?:update|edit|fix|change|rewrite|create|write|delete|remove|rename|move|translate|(?:typos?|links?|it|this|them|note|section|entry|line) (?:in|to))(?: the)?|更新|修改)$/i;
/** Files that a change keeps up to date. */
const HOUSEKEEPING = /^(?:readme|changelog|contributing|license|security|code_of_conduct|agents|claude)\./i;

/** The words around a mention, less the punctuation that wraps it. */
function words(text: string): string {
  return text.replace(/[\s`"'*_:#()[\]<>-]+/g, " ").trim();
}

/** The paths that a word may stand for. In a URL, the branch may have slashes of its own. */
function readings(word: string): string[] {
  const path = percentDecoded(word.replace(/#.*/, "")).replace(/(?<=[^.])\.{1,3}$/, "");
  if (/^https?:/i.test(path)) {
    const names = IN_REPOSITORY.exec(path)?.[1]?.split("/") ?? [];
    return [1, 2, 3, 4].map((branch) => names.slice(branch).join("/")).filter(Boolean);
  }
  // Chinese and Japanese put no space around a path.
  return [path.replace(/^@/, ""), /[\w.][\w./\\-]*/.exec(path)?.[0] ?? ""].filter((reading) => pathKey(reading));
}

/** The specs that an issue names, in the order of the text. */
export function specsNamedIn(issue: string, paths: Iterable<string>): SpecRef[] {
  const files = markdownIn(paths);
  const specsAt = specLookup(files);
  const byName = groupedBy(findSpecs(files), ({ name }) => pathKey(name));
  const byFileName = groupedBy(files, (file) => pathKey(posix.basename(file)));
  const text = narrow(issue);
  const byPath = new Map<string, SpecRef>();
  const byFolderName = new Map<string, SpecRef>();

  for (const { 0: whole, 1: wrapped, index } of text.matchAll(WORD)) {
    if (whole.length > 2000) continue;
    // An earlier line introduces a mention only if it is a heading or ends in a colon.
    const lead = text.slice(Math.max(0, index - 200), index).replace(/^(?!#).*[^:*\s][ \t\r]*\n/gm, ". ");
    // A link is presented by its own text, or by the words before it.
    const before = [lead, lead.replace(/\[[^[\]]*\]\($/, ""), lead + whole.replace(/[\w.].*/, "")].map(words);
    const after = words(text.slice(index + whole.length, index + whole.length + 40).split("\n")[0] ?? "");
    const presented = before.some((lead) => PRESENTED.test(lead)) || PRESENTED_AFTER.test(after);
    const edited = before.some((lead) => EDITED.test(lead));

    for (const reading of readings(wrapped ?? whole)) {
      const key = pathKey(reading);
      const sameName = byFileName.get(key);
      const path = sameName?.length === 1 ? `${sameName[0]}` : reading;
      const isPath = MARKDOWN.test(path) || /[/\\]|^[._]/.test(path);
      const specs = (isPath ? specsAt(path) : []).filter((spec) => {
        if (spec.format !== "markdown")
          return pathKey(spec.path).length <= pathKey(path).length || SPEC_FOLDER.test(path) || presented;
        if (HOUSEKEEPING.test(posix.basename(spec.path))) return presented && !edited;
        return !edited && (presented || NAMED_AS_SPEC.test(spec.path));
      });
      for (const spec of specs) byPath.set(spec.path, spec);
      // A name that is one ordinary word, such as "search", names its spec only next to a word such as "spec".
      const distinctive = /[^\d][-_]|[-_][^\d]/.test(key) || /\bspec:?\W*$/i.test(lead) || /^spec\b/i.test(after);
      for (const spec of (distinctive && byName.get(key)) || []) byFolderName.set(spec.path, spec);
      if (specs.length > 0) break;
    }
  }
  // A path is deliberate. A name may be a turn of phrase.
  return [...(byPath.size > 0 ? byPath : byFolderName).values()];
}
