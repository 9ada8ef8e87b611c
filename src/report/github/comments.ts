import type { Stop } from "../../domain/events.ts";
import { statusContext } from "../../domain/gate.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { type GateRow, gateRows, gatesLeftOut } from "../../pipeline/gates.ts";
import { pullRequestOf, type State, type Wait, workBranch } from "../../pipeline/state.ts";
import { chunks, code, fence, fit, inline, markdown, paragraph, table } from "../../text/escape.ts";
import { bullets, count, paragraphs } from "../../text/wording.ts";
import { revisionAttention } from "../sections/attention.ts";
import { coverageOf } from "../sections/coverage.ts";
import { documentLinks, documentSections, shownNames } from "../sections/documents.ts";
import { consentQuestion } from "../sections/mcp.ts";
import { proposalSections, statementOf } from "../sections/plan.ts";
import { pluginLapses } from "../sections/plugins.ts";
import { afterTheEnd, otherBaseAdvice } from "../sections/replies.ts";
import { duplicateLine, steeringLines } from "../sections/request.ts";
import { costLine, coverageLine, headline, justAnswered, nextCommands, suggestion } from "../sections/summary.ts";
import { answerLines } from "./answers.ts";
import { buttonFor, buttonKey } from "./buttons.ts";
import type { Links } from "./links.ts";

/** GitHub takes 65,536 characters. The rest is room for a marker and for what people add. */
const MAX_BODY = 60_000;

const ICONS: Record<GateRow["state"], string> = {
  passed: "✅",
  skipped: "➖",
  failed: "❌",
  stopped: "⛔",
  running: "⏳",
  pending: "▫️",
};

export function statusComment(state: State, links: Links): string {
  const tip = suggestion(state);
  return paragraphs(
    `## Dev-Genius: ${headline(state)}`,
    state.issueGone && "The issue was transferred or deleted, so the run goes on here.",
    documentLinks(state, links),
    gateTable(state, links),
    state.adopted && "These judge only what Dev-Genius adds. The pull request's required checks judge the whole of it.",
    state.adopted && bullets(revisionAttention(state, markdown()).slice(0, 20)),
    `${costLine(state)}. Run ${state.run}, [blackboard](${links.board}).${state.unsandboxed ? " **Commands run without the sandbox.**" : ""}`,
    ...pluginLapses(state)
      .slice(0, 10)
      .map((line) => `⚠️ ${inline(line, 300)}`),
    ...steeringLines(state, markdown(300)),
    state.goal && `**Goal:** ${inline(state.goal.text, 500)}`,
    state.loopMinutes &&
      !state.end &&
      `One batch or round of fixes every ${state.loopMinutes} minutes; \`/dg loop off\` ends that.`,
    nextLine(state),
    tip && `\`/dg ${tip.command}\` ${tip.why}.`,
  );
}

export function waitComment(state: State, wait: Wait, links: Links): string {
  const next = nextLine(state);
  if (wait.kind === "approval") {
    const { number, needsPerson } = state.proposal ?? { number: 1, needsPerson: [] };
    const why =
      needsPerson.length === 0 || (state.waitsForApproval && number === 1)
        ? ""
        : `This plan needs a person, because it ${needsPerson.join(" and ")}.`;
    const rest = `The rest is in [the full plan](${links.report("1-plan")}).`;
    return `${fit([`## Plan ${number}`, why, ...proposalSections(state, links.report("1-plan"))], MAX_BODY - next.length, rest)}\n\n${next}`;
  }
  if (wait.kind === "documents") {
    const heading = `## Please approve ${shownNames(state, wait)}${wait.number > 1 ? `, version ${wait.number}` : ""}`;
    const rest = `The rest is on [the blackboard](${links.board}).`;
    return `${fit([heading, ...documentSections(state, wait)], MAX_BODY - next.length, rest)}\n\n${next}`;
  }
  if (wait.kind === "gaps") {
    const reasons = new Map(coverageOf(state)?.rows.map(({ requirement, reason }) => [requirement, reason]));
    const texts = new Map(state.plan?.requirements.map(({ id, text }) => [id, text]));
    const rows = wait.requirements.map((id) => [inline(id), statementOf(texts.get(id)), inline(reasons.get(id) ?? "")]);
    const sections = [
      `## ${count(rows.length, "requirement")} not proven`,
      `${pullRequestOf(state)?.url} stays a draft until each has a decision: \`next\` for another round, \`debt\` for a follow-up issue, or \`ignore\` to drop it under your name. \`all\` stands for every id.`,
      ...chunks(rows).map((part) => table(["Id", "Requirement", "Why"], part)),
    ];
    return `${fit(sections, MAX_BODY, `[The full report](${links.report("8-finish")}) has the rest.`)}\n\n${next}`;
  }
  if (wait.kind === "consent") {
    const { ask, items, terms } = consentQuestion(state, markdown());
    return ["## MCP servers", ask, bullets(items), terms, next].join("\n\n");
  }
  if (wait.kind === "question") {
    const options = wait.options.map((option, index) => `${index + 1}. ${inline(option, 500)}`).join("\n");
    return ["## A question", paragraph(wait.question, 4_000), options, next].join("\n\n");
  }
  const duplicates = wait.cause === "duplicate" && !state.scan && state.duplicates?.map(duplicateLine);
  if (duplicates)
    return paragraphs("## Already done?", paragraph(wait.message), bullets(duplicates), paragraph(wait.fix), next);
  return paragraphs("## Stopped", describeStop(wait), workSoFar(state, links), next);
}

export function describeStop({ message, fix, detail }: Stop): string {
  return paragraphs(paragraph(message, 4_000), detail && fence(detail, "", 12_000), paragraph(fix, 2_000));
}

export function readyComment(state: State): string {
  const coverage = coverageOf(state);
  const first = [...state.posts].every(([key, { made }]) => !key.startsWith("ready-") || !made);
  return [
    `All ${gatesLeftOut(state).length > 0 ? `gates of the ${inline(state.definition.pack)} pack` : "nine gates"} have passed${first ? "" : " again"}, and ${pullRequestOf(state)?.url} is ready for review: ${coverageLine(coverage?.rows ?? [], state.deferrals)}. ${costLine(state)}.`,
    ...answerLines(state, justAnswered(state)),
    "GitHub holds a repository's own `pull_request` workflows when Actions opens or updates a pull request. If any are waiting, approve them there.",
  ].join("\n\n");
}

/** Empty when there is nothing to add: whoever merged or closed it knows, and a review speaks for itself. */
export function endComment(state: State, links: Links): string {
  const { end } = state;
  if (!end || ["done", "merged", "closed"].includes(end.outcome)) return "";
  const rest = {
    discarded: state.head === state.base.sha ? "" : `Its last commit was ${state.head}.`,
    "taken-over":
      `The change is yours now. Its statuses pass as not checked, on later pushes too. ${pullRequestOf(state) ? "" : workSoFar(state, links)}`.trim(),
  }[end.outcome as string];
  return paragraphs(`${inline(end.note)}. ${costLine(state)}.`, rest ?? workSoFar(state, links));
}

/** For a run whose issue is gone and that has no pull request. Nothing if it committed nothing. */
export function orphanIssue(state: State, links: Links): { title: string; body: string } | undefined {
  const work = state.end && workSoFar(state, links);
  if (!work) return undefined;
  const body = [
    `${inline(`${state.end?.note}`)}, so run ${state.run} has ended. ${costLine(state)}.`,
    work,
    "**Next:** to use it, open a pull request from that link and comment `/dg takeover` there.",
  ];
  return { title: `The work of Dev-Genius run ${state.run} is kept`, body: body.join("\n\n") };
}

export function gateTable(state: State, links: Links | null): string {
  const rows = gateRows(state).map(({ gate, expert, state: standing, summary, unit }) => {
    const more = [
      links && unit?.latest && `[report](${links.report(gate)})`,
      unit?.job?.url && `[job](${unit.job.url})`,
    ];
    return [
      `${ICONS[standing]} ${code(statusContext(gate))}`,
      expert ?? "(code)",
      inline(summary, 300),
      more.filter(Boolean).join(" · "),
    ];
  });
  const leftOut = gatesLeftOut(state).map((gate) => [
    `➖ ${code(statusContext(gate))}`,
    "",
    "Left out by the pack: not checked",
    "",
  ]);
  return table(["Gate", "Expert", "Result", "Links"], [...rows, ...leftOut]);
}

function nextLine(state: State): string {
  const commands = nextCommands(state).map((command) => `\`/dg ${command}\``);
  const pull = state.ready && !state.wait && pullRequestOf(state);
  if (state.end) return `**Next:** ${afterTheEnd(state, "/dg")}`;
  if (state.otherBase && pull) return `**Next:** ${otherBaseAdvice(state)} Or comment ${commands.join(" or ")}.`;
  if (commands.length === 0) return "**Next:** nothing for now.";
  const button = state.posts.get(buttonKey(state))?.made;
  const press = button ? ` Or [press ${buttonFor(state)?.label}](${button.url}).` : "";
  return `**Next:** ${pull ? `review ${pull.url}, then ` : ""}comment ${commands.join(" or ")}.${press}`;
}

function workSoFar(state: State, links: Links): string {
  if (state.head === state.base.sha || !changesCode(state.flow) || state.adopted) return "";
  if (state.held) return `Once it is pushed, the work will be at ${links.compare}`;
  return `The work is kept on ${code(workBranch(state.run))}: ${links.compare}`;
}
