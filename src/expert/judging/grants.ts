import { type Feedback, isWritersWord } from "../../domain/feedback.ts";
import type { Grant } from "../../domain/outputs/heard.ts";
import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { currentItems } from "../../pipeline/answers.ts";
import type { State } from "../../pipeline/state.ts";
import { quotesFrom } from "./citations.ts";

/** Fewer characters could be found in any comment. */
const SHORTEST_QUOTE = 8;

/** What a writer's words of this round allow, where an expert's quotation of them holds. `faults` are for the others. */
export function grantsFor(state: State, claims: Omit<Grant, "item">[]): { grants: Grant[]; faults: string[] } {
  const words = currentItems(state).filter(isWritersWord);
  const found = claims.map((claim) => {
    const quoted = ({ text: all, writersText: text = all }: Feedback): boolean =>
      quotesFrom(text)(claim.quote) && (claim.quote.length >= SHORTEST_QUOTE || quotesFrom(claim.quote)(text));
    return { claim, item: words.find(quoted)?.id };
  });
  return {
    grants: found.flatMap(({ claim, item }) => (item ? { ...claim, item } : [])),
    faults: found.flatMap(({ claim, item }) =>
      item
        ? []
        : `${claim.subject} may change only on a writer's word, and "${claim.quote}" is not a sentence of a writer's feedback. A check's output allows nothing.`,
    ),
  };
}

/** A writer who rewrites an assertion has approved that. A grant covers its file, so nobody else's suggestion may be there. */
export function grantsBySuggestions(items: Feedback[]): Grant[] {
  const others = items.filter((item) => !isWritersWord(item)).map(({ suggestion }) => suggestion?.path);
  return items.flatMap(({ id, suggestion }): Grant[] =>
    suggestion && !others.includes(suggestion.path)
      ? [{ item: id, kind: "expectation", subject: suggestion.path, quote: suggestion.newLines.join("\n") }]
      : [],
  );
}

/** The grants under which something was changed, each narrowed to that. */
export function grantsUsed(grants: Grant[], bent: ProofFinding[]): Grant[] {
  return grants.flatMap((grant) => {
    const tests = bent.filter(({ file }) => file === grant.subject).flatMap(({ test = "", tests }) => tests ?? test);
    return tests.length > 0 ? { ...grant, tests } : [];
  });
}
