import type { Stop } from "../../domain/events.ts";
import { statusContext } from "../../domain/gate.ts";
import { rangeOf } from "../../domain/outputs/answer.ts";
import type { KeptFinding } from "../../domain/outputs/finding.ts";
import { at, filesOf } from "../../domain/outputs/plan.ts";
import { type GateRow, gateRows } from "../../pipeline/gates.ts";
import { accepted, type State, type Unit, type Wait } from "../../pipeline/state.ts";
import { PLAIN } from "../../text/escape.ts";
import { dollars, firstLine } from "../../text/wording.ts";
import { estimate } from "../run/estimate.ts";
import { attentionOf, NOTES, TO_JUDGE } from "../sections/attention.ts";
import { coverageOf, deferralNote } from "../sections/coverage.ts";
import { documentLines } from "../sections/documents.ts";
import { consentQuestion } from "../sections/mcp.ts";
import { allowancesOf, amendmentOf, remarksOf, scopeLines } from "../sections/plan.ts";
import { pluginReports } from "../sections/plugins.ts";
import { qualityLines, qualityOf } from "../sections/quality.ts";
import { omissionLines, steeringLines } from "../sections/request.ts";
import { sinceLastReview } from "../sections/review.ts";
import { costLine, coverageLine, headline, justAnswered, stepTitle } from "../sections/summary.ts";

// These return lines of plain text. Whoever prints them passes each through `logLine`.

const MARKS: Record<GateRow["state"], string> = {
  passed: "✓",
  skipped: "-",
  failed: "✗",
  stopped: "!",
  running: "…",
  pending: "·",
};

export function statusLines(state: State): string[] {
  const gates = gateRows(state).map(
    ({ gate, state: standing, summary }) => `  ${MARKS[standing]} ${statusContext(gate).padEnd(18)} ${summary}`,
  );
  const { goal, loopMinutes, end } = state;
  return [
    `Run ${state.run}: ${headline(state)}`,
    ...gates,
    `${costLine(state)}.`,
    ...steeringLines(state, PLAIN),
    ...(goal ? [`Goal: ${goal.text}`] : []),
    ...(loopMinutes && !end
      ? [`One batch or round of fixes every ${loopMinutes} minutes; dg loop off ends that.`]
      : []),
  ];
}

/** How an attempt ended. */
export function outcomeLines(state: State, unit: Unit): string[] {
  const { outcome } = unit;
  if (outcome?.kind !== "verdict") return [];
  const { verdict } = outcome;
  const line = `${verdict.passed ? "✓" : "✗"} ${stepTitle(state, unit)}: ${verdict.summary} [${dollars(state.spent.dollars)}]`;
  return verdict.passed ? [line] : [line, ...verdict.reasons.map((reason) => `    ${firstLine(reason)}`)];
}

export function waitLines(state: State, wait: Wait): string[] {
  if (wait.kind === "approval") return planLines(state);
  if (wait.kind === "documents") return documentLines(state, wait);
  if (wait.kind === "gaps") return coverageLines(state);
  if (wait.kind === "consent") {
    const { ask, items, terms } = consentQuestion(state, PLAIN);
    return [ask, ...items.map((item) => `  ${item}`), terms];
  }
  if (wait.kind === "stop") return stopLines(wait);
  return [...wait.question.split("\n"), ...wait.options.map((option, index) => `  ${index + 1}. ${option}`)];
}

export function stopLines({ message, detail, fix }: Stop): string[] {
  const indented = detail ? detail.split("\n").map((line) => `    ${line}`) : [];
  return [...message.split("\n"), ...indented, ...fix.split("\n")];
}

export function coverageLines(state: State): string[] {
  const coverage = coverageOf(state);
  if (!coverage) return [];
  const texts = new Map(state.plan?.requirements.map(({ id, text }) => [id, text]));
  const { toJudge, notes } = attentionOf(state, coverage, PLAIN);
  return [
    `${coverageLine(coverage.rows, state.deferrals)}. ${costLine(state)}.`,
    ...coverage.rows.map(
      ({ requirement, status, reason }) =>
        `  ${requirement} ${deferralNote(state, requirement) || status}: ${texts.get(requirement)?.split("\n", 1)}${reason ? ` (${reason})` : ""}`,
    ),
    ...goalLines(state, "Goal, met"),
    ...section(
      "Root cause",
      accepted(state, "work").flatMap(({ rootCause }) => rootCause ?? []),
    ),
    ...section(TO_JUDGE, toJudge),
    ...section(NOTES, notes),
    ...section("Quality checks", qualityLines(qualityOf(state))),
    ...pluginReports(state).flatMap(({ title, text }) => section(title, text.split("\n"))),
    ...section(
      "Answers",
      justAnswered(state).map(({ reply }) => reply),
    ),
  ];
}

export function reviewLines(state: State): string[] {
  const reviews = [...state.units.values()].flatMap(({ latest }) => (latest?.kind === "review" ? latest : []));
  return [
    ...reviews.flatMap((review) => [
      ...sinceLastReview(review, PLAIN),
      ...review.findings.flatMap(findingLines),
      ...review.withdrawn.map((text) => `Reported, then withdrawn: ${text}`),
    ]),
    `${costLine(state)}.`,
  ];
}

function findingLines({ file, line, severity, impact, fix, suggestion }: KeptFinding): string[] {
  const replacing = suggestion && [
    `${suggestion.newLines.length > 0 ? "In place of" : "Delete"} ${rangeOf({ file, ...suggestion })}`,
    ...suggestion.newLines.map((text) => `  ${text}`),
  ];
  const details = [...`Fix: ${fix}`.split("\n"), ...(replacing ?? [])];
  return [`${severity} ${at({ file, line })}: ${impact}`, ...details.map((text) => `    ${text}`)];
}

function planLines(state: State): string[] {
  const { plan } = state;
  if (!plan) return [];
  const amendment = amendmentOf(state, PLAIN);
  return [
    `Plan ${state.proposal?.number}: ${plan.summary}`,
    ...scopeLines(state, PLAIN),
    ...section("Not read, or not whole", omissionLines(state, PLAIN)),
    ...section(
      amendment?.heading ?? "Requirements",
      amendment?.changes ?? plan.requirements.map(({ id, status, text }) => `${id} (${status}) ${text}`),
    ),
    ...(amendment ?? plan).tasks.flatMap((task) =>
      section(`${task.id} ${task.title} (${task.kind}, ${task.size})`, [
        task.description,
        `Files: ${filesOf(task).join(", ")}`,
        ...task.criteria.map(({ id, text, command }) => `${id} ${text}${command ? ` (runs ${command})` : ""}`),
      ]),
    ),
    ...goalLines(state, "Goal checks"),
    ...section("Concerns and assumptions", remarksOf(state)),
    ...section("Approving also allows", allowancesOf(state, PLAIN)),
    "",
    estimate(state, plan),
  ];
}

function goalLines({ plan }: State, heading: string): string[] {
  return section(heading, plan?.goalChecks.map(({ text, command }) => `${text} (runs ${command})`) ?? []);
}

function section(heading: string, items: string[]): string[] {
  return items.length > 0 ? ["", heading, ...items.map((item) => `  ${item}`)] : [];
}
