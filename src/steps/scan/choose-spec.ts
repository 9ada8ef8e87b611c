import { Problem } from "../../domain/errors/problem.ts";
import type { Question } from "../../domain/events.ts";
import { requestText } from "../../expert/brief/brief.ts";
import type { State } from "../../pipeline/state.ts";
import { findSpecs, specAt } from "../../spec/layouts.ts";
import { specsNamedIn } from "../../spec/named.ts";
import type { SpecRef } from "../../spec/spec.ts";

const NONE = "None: use the issue alone";
const SPEC_PATH =
  /(?<![\w-])(?:specs\/\d{3}|\.kiro\/specs\/|openspec\/changes\/|_bmad-output\/|\.boss\/|\.di\/phases\/)[\w-]+/gi;
const MOST_OPTIONS = 8;

/** An answer wins, then a spec that the issue names, then the setting, then the only one there is. */
export function chooseSpec(state: State, paths: string[], setting: string | undefined): { ref?: SpecRef } | Question {
  const answer = state.answers.findLast(({ topic }) => topic === "spec")?.text;
  const answered =
    answer && answer !== NONE ? firstNonEmpty(specAt(answer, paths), specsNamedIn(`spec: ${answer}`, paths)) : [];
  if (answered.length === 0 && /^(none|no|neither)(?![\w/-])/i.test(answer ?? "")) return {};
  const request = requestText({ ...state, answers: [] });
  const named = firstNonEmpty(answered, specsNamedIn(request, paths));
  // A spec that is mistyped, or not merged yet, must not be replaced by whichever other there is.
  const lost =
    named.length === 0 &&
    request.match(SPEC_PATH)?.find((path) => !paths.some((known) => known.toLowerCase().includes(path.toLowerCase())));
  if (lost) return ask(`${lost} is named, but is not on ${state.base.branch}.`, findSpecs(paths));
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
  return ask(`There are ${candidates.length}.`, candidates);
}

function ask(why: string, candidates: SpecRef[]): Question {
  const options = [...candidates.slice(0, MOST_OPTIONS).map(({ path }) => path), NONE];
  const question = `Which spec is this change measured against? ${why} Any path will do as an answer.`;
  return { question, options, topic: "spec" };
}

function firstNonEmpty(first: SpecRef[], second: SpecRef[]): SpecRef[] {
  return first.length > 0 ? first : second;
}
