import type { Stop } from "../domain/events.ts";
import { statusContext } from "../domain/gate.ts";
import { type GateRow, gateRows } from "../pipeline/gates.ts";
import { accepted, type State, type Wait, workBranch } from "../pipeline/state.ts";
import { coverageSections } from "./coverage.ts";
import type { Links } from "./links.ts";
import { planSections } from "./plan.ts";
import { costLine, count, coverageLine, headline, nextCommands } from "./summary.ts";
import { code, details, fence, fit, inline, paragraph, table } from "./text.ts";

/** GitHub takes 65,536 characters. The rest is room for a marker. */
const MAX_BODY = 64_000;

const ICONS: Record<GateRow["state"], string> = {
  passed: "✅",
  failed: "❌",
  stopped: "⛔",
  running: "⏳",
  pending: "▫️",
};

export function statusComment(state: State, links: Links): string {
  return [
    `## Dev-Genius: ${headline(state)}`,
    gateTable(state, links),
    `${costLine(state)}. Run ${state.run}, [blackboard](${links.board}).${state.unsandboxed ? " **Commands run without the sandbox.**" : ""}`,
    nextLine(state),
  ].join("\n\n");
}

export function waitComment(state: State, wait: Wait, links: Links): string {
  const next = nextLine(state);
  if (wait.kind === "approval") {
    const { number, needsPerson } = state.proposal ?? { number: 1, needsPerson: [] };
    const why = state.waitsForApproval ? "" : `This plan needs a person, because it ${needsPerson.join(" and ")}.`;
    const rest = `The rest is in [the full plan](${links.report("1-plan")}).`;
    return `${fit([`## Plan ${number}`, why, ...planSections(state)], MAX_BODY - next.length, rest)}\n\n${next}`;
  }
  if (wait.kind === "question") {
    const options = wait.options.map((option, index) => `${index + 1}. ${inline(option, 500)}`).join("\n");
    return ["## A question", paragraph(wait.question, 4_000), options, next].join("\n\n");
  }
  return ["## Stopped", describeStop(wait), workSoFar(state, links), next].filter(Boolean).join("\n\n");
}

export function describeStop({ message, fix, detail }: Stop): string {
  return [paragraph(message, 4_000), detail && fence(detail, "", 12_000), paragraph(fix, 2_000)]
    .filter(Boolean)
    .join("\n\n");
}

export function endComment(state: State, links: Links): string {
  const pullRequest = state.posts.get("pull-request")?.made;
  const [coverage] = accepted(state, "coverage");
  if (state.end?.outcome !== "done" || !pullRequest || !coverage) {
    return [`${inline(state.end?.note ?? "")}. ${costLine(state)}.`, workSoFar(state, links)]
      .filter(Boolean)
      .join("\n\n");
  }
  return [
    `All nine gates have passed, and ${pullRequest.url} is ready for review: ${coverageLine(coverage.rows)}. ${costLine(state)}.`,
    "GitHub holds a repository's own `pull_request` workflows when Actions opens the pull request. If you have any, approve them there.",
  ].join("\n\n");
}

/** The coverage report. `links` is null when the board is not where the pull request is. */
export function pullRequestBody(state: State, links: Links | null): string {
  const [coverage] = accepted(state, "coverage");
  if (!coverage) throw new Error("There is no coverage report before gate 8");
  const { attention, table: requirements, evidence } = coverageSections(state, coverage);
  const { failToPass, passed } = coverage.proof;
  const full = links
    ? `[The full report](${links.report("8-finish")}) has the rest.`
    : "The rest is on the run's board.";
  const sections = [
    `## ${coverageLine(coverage.rows)}`,
    paragraph(state.plan?.summary ?? "", 2_000),
    state.request.issue ? `Closes #${state.request.issue.number}` : "",
    `At ${state.head.slice(0, 10)}, the suite has ${count(passed, "passing test")}. Without the change, ${failToPass.length} of them fail${failToPass.length === 1 ? "s" : ""}.`,
    ...attention,
    ...requirements,
    details("Gates and cost", `${gateTable(state, links)}\n\n${costLine(state)}.`),
    ...evidence,
  ];
  return fit(sections, MAX_BODY, full);
}

function gateTable(state: State, links: Links | null): string {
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
  return table(["Gate", "Expert", "Result", "Links"], rows);
}

function nextLine(state: State): string {
  const commands = nextCommands(state).map((command) => `\`/dg ${command}\``);
  if (commands.length > 0) return `**Next:** comment ${commands.join(" or ")}.`;
  const pullRequest = state.posts.get("pull-request")?.made;
  if (pullRequest) return `**Next:** review ${pullRequest.url}.`;
  return state.end
    ? "**Next:** nothing, or `/dg plan` to start afresh."
    : "**Next:** nothing for now. If this stands still, `/dg retry` restarts a job that died.";
}

function workSoFar(state: State, links: Links): string {
  if (state.head === state.base.sha) return "";
  if (state.held) return `Once it is pushed, the work will be at ${links.compare}`;
  return `The work is kept on ${code(workBranch(state.run))}: ${links.compare}`;
}
