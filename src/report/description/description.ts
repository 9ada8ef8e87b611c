import type { State } from "../../pipeline/state.ts";
import { paragraph } from "../../text/escape.ts";
import { paragraphs } from "../../text/wording.ts";
import type { Links } from "../github/links.ts";
import { answersFor, referenceOf, seenIn, summaryOf } from "./answers.ts";
import { theirsInFirstFormat } from "./first-format.ts";
import { chooseTemplate, fillForm } from "./form.ts";
import { around, type Theirs, theirsIn } from "./marks.ts";
import { withReferenceRenewed } from "./reference.ts";
import { coverageReport, judgedCoverage } from "./report.ts";

const GITHUB_LIMIT = 65_536;
/** What the report leaves free for people to add, while it can. */
const SPARE = 5_000;
const SHORTEST_REPORT = 1_000;

/** The pull request's description: a new one, or the `present` one with its report renewed. */
export function describePull(state: State, links: Links | null, present = ""): string {
  const theirs = present.trim() ? peoplesParts(state, present) : filledTemplate(state);
  const said = paragraphs(theirs.above, theirs.below);
  let room = Math.max(GITHUB_LIMIT - SPARE - said.length, SHORTEST_REPORT);
  // The marks grow with the report's lines, so its room is found by trying.
  for (; room >= SHORTEST_REPORT / 2; room = Math.floor(room * 0.9)) {
    const body = around(coverageReport(state, links, room, said), theirs, state.wait?.kind === "gaps");
    if (body.length <= GITHUB_LIMIT - (room > SPARE ? SPARE : 0)) return body;
  }
  return present;
}

function peoplesParts(state: State, present: string): Theirs {
  const theirs = theirsIn(present) ??
    theirsInFirstFormat(present, proseOf(state)) ?? { above: "", below: present.trim(), ticked: [] };
  const reference = referenceOf(state, judgedCoverage(state));
  if (!reference) return theirs;
  return {
    ...theirs,
    above: withReferenceRenewed(theirs.above, reference),
    below: withReferenceRenewed(theirs.below, reference),
  };
}

function proseOf(state: State): string[] {
  const outputs = [...state.units.values()].flatMap(({ superseded }) => superseded.map(({ output }) => output));
  const plans = [
    state.consent?.plan,
    state.plan,
    ...outputs.map((output) => (output.kind === "plan" ? output.plan : undefined)),
  ];
  return [...plans.map((plan) => paragraph(plan?.summary ?? "", 2_000)), paragraph(state.goal?.text ?? "", 1_000)];
}

/** A template that has no place to say what changed goes below the report, which then says it. */
function filledTemplate(state: State): Theirs {
  const templates = state.pull?.templates ?? [];
  const coverage = judgedCoverage(state);
  const seen = templates.length > 0 ? seenIn(state, coverage) : undefined;
  const template = chooseTemplate(templates, seen?.kind);
  const form =
    template && seen ? fillForm(template.text, answersFor(state, coverage), seen, referenceOf(state, coverage)) : "";
  return form.includes(summaryOf(state))
    ? { above: form, below: "", ticked: [] }
    : { above: "", below: form, ticked: [] };
}
