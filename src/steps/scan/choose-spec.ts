import { Problem } from "../../domain/problem.ts";
import type { State } from "../../pipeline/state.ts";
import { findSpecs, specAt, specsNamedIn } from "../../spec/find.ts";
import type { SpecRef } from "../../spec/spec.ts";
import { requestText } from "../shared/brief.ts";

const QUESTION = "Which spec is this change measured against?";
const NONE = "None: use the issue alone";
const MOST_OPTIONS = 8;

/** An answer wins, then a spec that the issue names, then the setting, then the only one there is. */
export function chooseSpec(
  state: State,
  paths: string[],
  setting: string | undefined,
): { ref?: SpecRef } | { question: string; options: string[] } {
  const answer = state.answers.findLast(({ question }) => question.startsWith(QUESTION))?.text;
  if (answer && /^(none|no|neither)\b/i.test(answer)) return {};
  const answered = answer ? firstNonEmpty(specAt(answer, paths), specsNamedIn(`spec: ${answer}`, paths)) : [];
  const named = firstNonEmpty(answered, specsNamedIn(requestText({ ...state, answers: [] }), paths));
  if (named.length === 0 && setting?.toLowerCase() === "none") return {};
  const configured = named.length === 0 && setting ? specAt(setting, paths) : undefined;
  if (configured?.length === 0) {
    throw new Problem(
      "settings",
      `The setting spec names ${setting}, and there is no spec or Markdown file there.`,
      "Mend it in .github/dev-genius.yml.",
    );
  }
  const candidates = firstNonEmpty(named, configured ?? findSpecs(paths));
  if (candidates.length <= 1) return { ref: candidates[0] };
  const more = candidates.length > MOST_OPTIONS ? ` There are ${candidates.length}; answer with the path of any.` : "";
  return {
    question: `${QUESTION}${more}`,
    options: [...candidates.slice(0, MOST_OPTIONS).map(({ path }) => path), NONE],
  };
}

function firstNonEmpty(first: SpecRef[], second: SpecRef[]): SpecRef[] {
  return first.length > 0 ? first : second;
}
