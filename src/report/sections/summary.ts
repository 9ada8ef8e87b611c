import type { Answer } from "../../domain/feedback.ts";
import { gateNumber } from "../../domain/gate.ts";
import type { CoverageRow } from "../../domain/outputs/outputs.ts";
import { answersOf } from "../../pipeline/answers.ts";
import type { Command } from "../../pipeline/commands/index.ts";
import { rejectionOf } from "../../pipeline/decide/routing.ts";
import { nextRoundAt } from "../../pipeline/decide/starting.ts";
import { changesCode, expertOf, stepOf } from "../../pipeline/flows/flows.ts";
import { accepted, isIdle, liveUnits, type State, type Unit } from "../../pipeline/state.ts";
import { count, dollars, sentences } from "../../text/wording.ts";
import { shownNames } from "./documents.ts";

export function costLine({ spent, cap, spendEstimated }: State): string {
  const estimated = spendEstimated ? " (an estimate: a job that died is charged the most that it can have spent)" : "";
  const minutes = spent.minutes > 0 ? `, and ${count(spent.minutes, "runner minute")}` : "";
  return `Spent ${dollars(spent.dollars)} of ${dollars(cap.dollars)}${estimated}${minutes}`;
}

export function coverageLine(rows: CoverageRow[], deferrals: State["deferrals"]): string {
  const standings = rows.map(({ status, requirement }) =>
    status === "missing" && deferrals.has(requirement) ? "deferred" : status,
  );
  const tally = (standing: string): number => standings.filter((each) => each === standing).length;
  const others = ["attested", "deferred", "missing"]
    .filter(tally)
    .map((standing) => `, ${tally(standing)} ${standing}`);
  return `${tally("proven")} of ${count(rows.length, "requirement")} proven${others.join("")}`;
}

/** `gate 4 · developer · T-002` */
export function stepTitle(state: State, unit: Unit): string {
  const { step, tasks } = unit;
  const { gate, when, subject, again } = stepOf(state, unit);
  const expert = expertOf(state, unit);
  if (subject === "document") return [step, expert !== step && expert].filter(Boolean).join(" · ");
  const scope = when === "several-batches" ? "whole change" : again ? "revision" : tasks.join(", ");
  const who = expert ?? (when === "new-code" ? again : step);
  return [gate && `gate ${gateNumber(gate)}`, gate ? who : step, scope].filter(Boolean).join(" · ");
}

const ENDINGS = {
  done: "Done",
  merged: "Merged",
  closed: "Closed",
  cancelled: "Cancelled",
  discarded: "Discarded",
  "taken-over": "Taken over",
};

export function headline(state: State): string {
  const { end, wait, proposal } = state;
  if (end) return ENDINGS[end.outcome];
  const pause = state.paused ? ", and the run is paused" : "";
  if (wait?.kind === "approval") return `Plan ${proposal?.number} is waiting for approval${pause}`;
  if (wait?.kind === "documents") return `Waiting for approval of ${shownNames(state, wait)}${pause}`;
  if (wait?.kind === "consent") return `Waiting for consent to use MCP servers${pause}`;
  if (wait?.kind === "gaps") return `Waiting for a decision on what is not proven${pause}`;
  if (wait) return `${wait.kind === "question" ? "Waiting for an answer" : "Stopped"}${pause}`;
  if (state.ready && state.otherBase) return `A pull request has a base that was not judged${pause}`;
  if (state.ready) return `All gates have passed${pause}`;
  const live = liveUnits(state);
  const [unit] = live;
  if (state.paused) return unit ? "Pausing once the running steps finish" : "Paused";
  if (unit?.subject === "document") return `Running ${live.map((each) => stepTitle(state, each)).join(" and ")}`;
  if (unit) return `Running ${stepTitle(state, { ...unit, tasks: live.flatMap(({ tasks }) => tasks) })}`;
  // Only a state from the middle of a commit, as `dg log --at` shows, has nothing to wait for.
  if (!nextRoundAt(state)) return "Between steps";
  return `Resting until ${new Date(nextRoundAt(state)).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** The feedback that the latest round dealt with, less what is answered in its own thread. */
export function justAnswered(state: State): Answer[] {
  return answersOf(state).filter(({ item, round }) => item.thread === undefined && round === state.ready);
}

/** A command that suits the run as it stands, with the reason. */
export function suggestion(state: State): { command: string; why: string } | undefined {
  if (state.end) return undefined;
  const leftOver =
    accepted(state, "rescan").some(({ gaps }) => gaps.length > 0) ||
    accepted(state, "verification").some(({ bugs }) => bugs.length > 0);
  if (state.ready && leftOver && !state.goal)
    return { command: "goal <condition>", why: "keeps building until something that you name holds" };
  const remaining = (state.plan?.tasks.length ?? 0) - state.batches.flatMap(({ tasks }) => tasks).length;
  return remaining > state.batchSize && !state.loopMinutes
    ? { command: "loop 30m", why: "builds one batch at a time, so that you can follow along" }
    : undefined;
}

/** What an approval would now be for. */
export function toApprove({ wait, proposal }: Pick<State, "wait" | "proposal">): { number: number; name: string } {
  const { number = 1 } = (wait?.kind === "documents" ? wait : proposal) ?? {};
  return { number, name: wait?.kind === "documents" ? `version ${number} of the documents` : `plan ${number}` };
}

type Next = [name: Command["name"], args?: string];

/** The commands that would move the run on, best first. */
export function nextMoves(state: State): Next[] {
  const { wait, scan, units, flow, paused, ready, end } = state;
  const { number } = toApprove(state);
  const approve: Next = ["approve", number > 1 ? `${number}` : ""];
  if (end) return [];
  if (!wait) {
    if (ready && !changesCode(flow)) return [];
    if (ready) return state.otherBase ? [["takeover"], ["cancel"]] : [["merge"], ["fix", "<what to change>"]];
    if (paused) return [["resume"]];
    return state.loopMinutes && liveUnits(state).length === 0 ? [["loop", "off"]] : [];
  }
  const mayRevise = isIdle(state) && (state.plan || state.documents.has("prd") || wait.kind === "documents");
  const revise: Next[] = mayRevise ? [["revise", "<what to change>"]] : [];
  const waive: Next[] = [["waive", "<id> <reason>"]];
  if (wait.kind === "approval" || wait.kind === "documents") return [approve, ...revise];
  if (wait.kind === "consent") return ["yes", "no"].map((answer) => ["consent", answer]);
  if (wait.kind === "question") return [["answer", "<your answer>"]];
  if (wait.kind === "gaps" || wait.cause === "deferral")
    return ["next", "debt", "ignore"].map((decision) => ["defer", `<ids> ${decision}`]);
  if (wait.cause === "approval") return [approve];
  if (wait.cause === "budget") return pastBudget(state);
  // The base commit is fixed for a run, so a mended base needs a new one.
  if (!scan && wait.cause === "tests" && flow === "idea") return [["build", buildAgain(state.definition)]];
  if (!scan && wait.cause === "tests")
    return [[flow === "bug" || state.adopted ? "fix" : state.waitsForApproval ? "plan" : "run"]];
  if (wait.cause === "duplicate") return [["retry"], ["cancel"]];
  if (wait.cause === "base") return [["sync"]];
  if (wait.cause === "mcp") return [["retry"], ["consent", "no"]];
  if (wait.cause === "waiver") return waive;
  const unit = units.get(wait.unit ?? "");
  // A waiver lifts only a refusal that still stands.
  const mayWaive = unit?.status === "finished" && rejectionOf(unit)?.findings;
  const retry: Next = [paused ? "resume" : "retry"];
  return wait.cause === "limit" ? [retry, ...revise, ...(mayWaive ? waive : []), ["cancel"]] : [retry];
}

/** The same, as typed after `/dg` or `dg`. */
export function nextCommands(state: State): string[] {
  return nextMoves(state).map((move) => sentences(...move));
}

/** More dollars buy no minutes, and a retry with nothing left would only stop again. */
function pastBudget({ spent, cap }: State): Next[] {
  const raise: Next = ["budget", `${Math.ceil(Math.max(cap.dollars, spent.dollars) * 2)}`];
  if (spent.dollars >= cap.dollars) return [raise];
  return spent.minutes >= cap.minutes ? [["retry"]] : [raise, ["retry"]];
}

/** What starts a build again from its documents, with the options that still matter. */
function buildAgain({ from, options = {} }: State["definition"]): string {
  const { skipUi, skipDeploy, quick, roles, hitlLevel } = options;
  return sentences(
    `--continue-from ${from === "deployment" ? from : "development"}`,
    skipUi && "--skip-ui",
    skipDeploy && "--skip-deploy",
    quick && "--quick",
    roles && `--roles ${roles}`,
    hitlLevel && `--hitl-level ${hitlLevel}`,
  );
}
