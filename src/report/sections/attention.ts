import type { Finding } from "../../domain/outputs/finding.ts";
import type { Grant } from "../../domain/outputs/heard.ts";
import type { Unread } from "../../domain/outputs/history.ts";
import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { at } from "../../domain/outputs/plan.ts";
import type { Proof, ProofFinding } from "../../domain/outputs/proof.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { code, cut, inline, type Voice } from "../../text/escape.ts";
import { count, firstOf } from "../../text/wording.ts";
import { leftOpen } from "./left-open.ts";
import { consentNotes } from "./mcp.ts";
import { allowancesOf } from "./plan.ts";
import { pluginNotes } from "./plugins.ts";
import { UNREAD, uncheckedLines } from "./proof.ts";
import { guidanceNotes } from "./remarks.ts";
import { omissionLines, steeringLines } from "./request.ts";

/** A longer list is not read. What ranks lower leads the notes. */
const MOST_TO_JUDGE = 5;

export const TO_JUDGE = "Worth a look";
export const NOTES = "Assumptions and notes";

/** What the gates let through, a line each. */
export interface Attention {
  /** What a maintainer must judge, the most important first. */
  toJudge: string[];
  /** What is only for the record. */
  notes: string[];
}

export function findingLine(finding: Finding): string {
  return `**${finding.severity}** ${code(at(finding))}: ${inline(finding.impact, 500)} Fix: ${inline(finding.fix, 500)}`;
}

export function attentionOf(state: State, { proof }: OutputOf<"coverage">, voice: Voice): Attention {
  const { name, prose } = voice;
  const files = (what: string, paths: Set<string>): string[] =>
    paths.size > 0 ? [`${what}: ${[...paths].slice(0, 30).map(name).join(", ")}`] : [];
  const placed = ({ file, line, message }: ProofFinding): string =>
    `${file ? `${name(at({ file, line }))}: ` : ""}${prose(message)}`;
  const waivers = [...state.waivers.values()];
  const open = leftOpen(state, voice);
  // Only gate 8's proof is of the final code and the final tests.
  const caught = accepted(state, "verification").flatMap(({ caught = [] }) => caught);
  const isSettled = ({ file, line, after, message }: ProofFinding): boolean =>
    waivers.some(({ finding }) => finding.includes(message)) ||
    caught.some((mutant) => mutant.file === file && mutant.line === line && mutant.after === after);
  const found = proof.findings.filter((finding) => !isSettled(finding));
  const survivors = found.filter(({ code }) => code === "mutant-survived");
  const [survivor] = survivors;
  const amended = state.consent && state.proposal && state.proposal.number > state.consent.number;

  const ranked = new Set([
    ...accepted(state, "verification").flatMap(({ exposed = [] }) =>
      exposed
        .filter(({ id }) => !state.waivers.has(id))
        .map(({ text }) => `Removed, but still in the branch's history, so revoke it if it is real: ${prose(text)}`),
    ),
    ...allowedByPeople(state, voice),
    ...[...accepted(state, "verification"), ...accepted(state, "review")].flatMap(({ withdrawn }) =>
      withdrawn.map((text) => `Reported, then withdrawn with no sign of a fix: ${prose(text)}`),
    ),
    ...accepted(state, "rescan").flatMap(({ gaps }) =>
      gaps.map(({ requirement, gap }) => `The rescan doubts ${prose(`${requirement}: ${gap}`)}`),
    ),
    ...open.faults,
    ...onePerFile(found.filter(({ level }) => level !== "note")).map(placed),
    ...files("Merge conflicts were resolved in", state.resolved),
    ...pluginNotes(state).map(prose),
    ...open.concerns,
    ...(survivor
      ? [
          `${placed(survivor)}${survivors.length > 1 ? ` (${count(survivors.length - 1, "more is", "more are")} in the notes)` : ""}`,
        ]
      : []),
  ]);
  const notes = [
    ...[...ranked].slice(MOST_TO_JUDGE),
    ...(state.unsandboxed ? ["Commands ran without the sandbox."] : []),
    ...unreadFiles(state).map(({ path, reason }) => `${name(path)} could not be read: ${prose(reason)}`),
    ...omissionLines(state, voice).map((line) => `Not read, or not whole: ${line}`),
    ...steeringLines(state, voice),
    ...guidanceNotes(state, voice),
    ...consentNotes(state, voice),
    ...allowancesOf(state, voice).map((line) => `Approved with the plan. ${line}`),
    ...(amended ? [`Plan ${state.consent?.number} was approved, and then amended without dropping a criterion.`] : []),
    ...open.notes,
    ...[...found.filter((each) => each !== survivor && each.code !== "flaky"), ...flakyTests(state, proof)]
      .map(placed)
      .filter((line) => !ranked.has(line)),
    ...firstOf(uncheckedLines(proof, name), 30, (more) => `and ${more} more`).map((line) => `${UNREAD}. ${line}`),
    ...files("Changed by a person on the branch", state.theirs),
    ...accepted(state, "work").flatMap(({ task, extraFiles = [] }) =>
      extraFiles.map(
        ({ path, why }) => `${task} also changed ${name(path)}, which the plan did not list: ${prose(why)}`,
      ),
    ),
    ...accepted(state, "work").flatMap(({ task, reopened }) =>
      reopened.map((reason) => `${task} reopened its tests after red: ${prose(reason)}`),
    ),
    ...state.batches.flatMap(({ checkpoint }) => checkpoint?.drift.map(prose) ?? []),
  ];
  return { toJudge: [...ranked].slice(0, MOST_TO_JUDGE), notes: [...new Set(notes)] };
}

/** What a revision of a person's pull request lets through. It has no gate 8, and so no other report. */
export function revisionAttention(state: State, voice: Voice): string[] {
  const { faults, concerns } = leftOpen(state, voice);
  return [...allowedByPeople(state, voice), ...faults, ...concerns];
}

function allowedByPeople(state: State, voice: Voice): string[] {
  return [
    ...state.grants.map((grant) => grantLine(state, grant, voice)),
    ...[...state.waivers.values()].map(
      ({ id, finding, reason, order }) => `${id} was waived by ${voice.prose(`${order.by} (${reason}): ${finding}`)}`,
    ),
  ];
}

function grantLine({ feedback, plan }: State, { item, kind, subject, quote }: Grant, { name, prose }: Voice): string {
  const asked = feedback.find(({ id }) => id === item);
  const criterion = plan?.tasks.flatMap(({ criteria }) => criteria).find(({ id }) => id === subject);
  const what = {
    expectation: `What ${name(subject)} expects was changed`,
    criterion: prose(`${subject} (${criterion?.text}) no longer applies`),
    requirement: prose(`${subject} was dropped`),
  }[kind];
  return `${what}, as ${prose(`${asked?.author ?? asked?.by} asked: ${cut(quote, 200)}`)}`;
}

/** The repository's own files that the run went on without. */
function unreadFiles({ pull, scan }: State): Unread[] {
  return [...(pull?.unread ?? []), ...(scan?.history?.unread ?? [])];
}

function onePerFile(findings: ProofFinding[]): ProofFinding[] {
  return findings.filter((one) => one === findings.find(({ code, file }) => code === one.code && file === one.file));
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
