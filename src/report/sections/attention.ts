import type { Finding } from "../../domain/outputs/finding.ts";
import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { at } from "../../domain/outputs/plan.ts";
import type { Proof, ProofFinding } from "../../domain/outputs/proof.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { code, inline, type Voice } from "../../text/escape.ts";
import { firstOf } from "../../text/wording.ts";
import { consentNotes } from "./mcp.ts";
import { allowancesOf, remarksOf } from "./plan.ts";
import { pluginNotes } from "./plugins.ts";
import { UNREAD, uncheckedLines } from "./proof.ts";

export function findingLine(finding: Finding): string {
  return `**${finding.severity}** ${code(at(finding))}: ${inline(finding.impact, 500)} Fix: ${inline(finding.fix, 500)}`;
}

/** A test may waver at one gate and hold at the last. */
function flakyTests(state: State, last: Proof): ProofFinding[] {
  const notes = [
    ...accepted(state, "work").flatMap(({ proof }) => proof.findings),
    ...accepted(state, "verification").flatMap(({ flaky = [] }) => flaky),
    ...last.findings,
  ];
  return [...new Map(notes.filter(({ code }) => code === "flaky").map((note) => [note.test, note])).values()];
}

/** Everything in a finished run that the gates let through but a reviewer should know, a line each. */
export function attentionLines(state: State, { proof }: OutputOf<"coverage">, { name, prose }: Voice): string[] {
  const files = (what: string, paths: Set<string>): string[] =>
    paths.size > 0 ? [`${what}: ${[...paths].slice(0, 30).map(name).join(", ")}`] : [];
  const amended = state.consent && state.proposal && state.proposal.number > state.consent.number;
  const findings = accepted(state, "review").flatMap((review) =>
    review.findings.filter(({ id }) => !state.waivers.has(id)),
  );
  const lines = [
    ...(state.unsandboxed ? ["Commands ran without the sandbox."] : []),
    ...consentNotes(state, { name, prose }),
    ...pluginNotes(state).map(prose),
    ...[...state.waivers.values()].map(
      ({ id, finding, reason, order }) => `${id} was waived by ${prose(`${order.by} (${reason}): ${finding}`)}`,
    ),
    ...accepted(state, "verification").flatMap(({ exposed = [] }) =>
      exposed
        .filter(({ id }) => !state.waivers.has(id))
        .map(({ text }) => `Removed, but still in the branch's history, so revoke it if it is real: ${prose(text)}`),
    ),
    ...accepted(state, "rescan").flatMap(({ gaps }) =>
      gaps.map(({ requirement, gap }) => `The rescan doubts ${prose(`${requirement}: ${gap}`)}`),
    ),
    ...[...accepted(state, "verification"), ...accepted(state, "review")].flatMap(({ withdrawn }) =>
      withdrawn.map((text) => `Reported, then withdrawn with no sign of a fix: ${prose(text)}`),
    ),
    ...allowancesOf(state, { name, prose }).map((line) => `Approved with the plan. ${line}`),
    ...(amended ? [`Plan ${state.consent?.number} was approved, and then amended without dropping a criterion.`] : []),
    ...[...proof.findings.filter(({ code }) => code !== "flaky"), ...flakyTests(state, proof)].map(
      ({ file, line, message }) => `${file ? `${name(at({ file, line }))}: ` : ""}${prose(message)}`,
    ),
    ...firstOf(uncheckedLines(proof, name), 30, (more) => `and ${more} more`).map((line) => `${UNREAD}. ${line}`),
    ...files("Changed by a person on the branch", state.theirs),
    ...files("Merge conflicts were resolved in", state.resolved),
    ...accepted(state, "work").flatMap(({ task, reopened }) =>
      reopened.map((reason) => `${task} reopened its tests after red: ${prose(reason)}`),
    ),
    ...accepted(state, "verification").flatMap(({ bugs }) =>
      bugs.map((bug) => prose(`${bug.priority} ${bug.title}. Expected: ${bug.expected} Actual: ${bug.actual}`)),
    ),
    ...findings.map(
      (finding) => `${finding.severity} ${name(at(finding))}: ${prose(`${finding.impact} Fix: ${finding.fix}`)}`,
    ),
    ...state.batches.flatMap(({ checkpoint }) => checkpoint?.drift.map(prose) ?? []),
    ...remarksOf(state).map(prose),
  ];
  return [...new Set(lines)];
}
