import type { Event, EventOf, Feedback } from "../../domain/events.ts";
import { GATES } from "../../domain/gate.ts";
import type { ShownServer } from "../../domain/mcp.ts";
import { reachOf } from "../decide/going-back.ts";
import { defer } from "../deferrals.ts";
import { changesCode } from "../flows/flows.ts";
import { Graph } from "../flows/graph.ts";
import { answerConsent, serverChanges } from "../mcp.ts";
import { dollarsLeft, isIdle, liveUnits, pullRequestOf, type State } from "../state.ts";
import { approve, revise } from "./approve-or-revise.ts";
import type { Command, GivenCommand } from "./index.ts";
import { endStop, type Response } from "./response.ts";

/** What a door looked up for a command: the current cap on minutes or MCP servers for a retry, the open feedback for a fix. */
export interface Context {
  minuteCap?: number;
  servers?: ShownServer[];
  feedback?: Omit<Feedback, "id">[];
}

const ON_A_REVIEW: Command["name"][] = ["answer", "consent", "retry", "budget", "cancel"];

/** What a command does to a run. */
export function applyCommand(state: State, order: GivenCommand, context: Context = {}): Response {
  const { id, by, command } = order;
  if (command.name === "status" || command.name === "help") return { events: [] };
  if (state.end) return { refusal: "ended" };
  if (!changesCode(state.flow) && !ON_A_REVIEW.includes(command.name)) return { refusal: "only-a-review" };
  const { wait } = state;
  const one = (event: Event): Response => ({ events: [event] });
  const end = (outcome: EventOf<"run.ended">["outcome"], verb: string): Response =>
    one({ type: "run.ended", outcome, note: `${verb} by ${by}` });

  switch (command.name) {
    case "plan":
    case "run":
    case "build":
    case "review":
      return { refusal: "already-running" };
    case "fix":
      return fix(state, by, command.text, context.feedback ?? []);
    case "approve":
      return approve(state, order, command.plan);
    case "revise":
      return revise(state, by, command.text);
    case "answer":
      return wait?.kind === "question"
        ? one({ type: "question.answered", by, text: command.text })
        : { refusal: "no-question" };
    case "consent":
      return answerConsent(state, order, command.given);
    case "waive": {
      const finding = state.waivable.get(command.id);
      if (!finding) return { refusal: "not-waivable" };
      return {
        events: [
          { type: "finding.waived", id: command.id, finding, reason: command.reason, order: { id, by } },
          ...endStop(state, by, "waiver"),
        ],
      };
    }
    case "defer":
      return defer(state, order, command);
    case "goal":
      return one({ type: "goal.set", by, text: command.text });
    case "loop":
      return one({ type: "loop.set", by, minutes: command.minutes });
    case "pause":
      return one({ type: "run.paused", by });
    case "resume":
      return state.paused || wait?.kind === "stop" ? one({ type: "run.resumed", by }) : { refusal: "not-paused" };
    case "retry":
      return command.gate === undefined ? retry(state, by, context) : retryGate(state, by, command.gate);
    case "budget": {
      // Running steps may still spend what they have reserved.
      if (command.dollars <= Math.max(state.spent.dollars, state.cap.dollars - dollarsLeft(state)))
        return { refusal: "budget-too-low" };
      return {
        events: [
          { type: "budget.changed", by, cap: { ...state.cap, dollars: command.dollars } },
          ...endStop(state, by, "budget"),
        ],
      };
    }
    case "sync":
      return sync(state, by);
    case "merge":
      if (!state.ready || wait) return { refusal: "not-ready" };
      return state.otherBase ? { refusal: "other-base" } : end("merged", "Merged");
    case "discard":
      return command.confirmed ? end("discarded", "Discarded") : { refusal: "confirm-discard" };
    case "takeover":
      return state.head === state.base.sha ? { refusal: "no-work" } : end("taken-over", "Taken over");
    case "cancel":
      return end("cancelled", "Cancelled");
  }
}

function sync(state: State, by: string): Response {
  const lostBase = state.wait?.kind === "stop" && state.wait.cause === "base";
  if (state.head === state.base.sha && !lostBase) return { refusal: "no-work" };
  // A sync that began for a person's push leaves the base out, and its result would pass for this one's.
  const stale = state.sync?.merge === false ? liveUnits(state).map(({ key }) => key) : [];
  const restart: Event[] =
    stale.length > 0
      ? [{ type: "steps.reopened", targets: [], stale, why: `${by} asked for the base too`, notes: [] }]
      : [];
  return { events: [{ type: "sync.requested", by }, ...restart, ...endStop(state, by)] };
}

function fix(state: State, by: string, text: string, found: Omit<Feedback, "id">[]): Response {
  if (state.timesReady === 0 && state.wait?.kind !== "gaps" && !pullRequestOf(state))
    return { refusal: "already-running" };
  // A thread stays open on GitHub until it is answered, which is after the gates have passed again.
  const underWay = state.feedback.filter(
    ({ id, thread }) => thread !== undefined && !state.posts.get(`thread-${id}`)?.made,
  );
  const fresh = found.filter(({ thread }) => !underWay.some((item) => item.thread === thread));
  const all = [...(text ? [{ kind: "text" as const, title: `From ${by}`, text }] : []), ...fresh];
  const items = all.map((item, index) => ({ ...item, id: `FB-${state.feedback.length + index + 1}` }));
  return items.length > 0 ? { events: [{ type: "feedback.received", by, items }] } : { refusal: "nothing-to-fix" };
}

function retry(state: State, by: string, { minuteCap = 0, servers }: Context): Response {
  if (state.wait?.kind !== "stop") return isIdle(state) ? { refusal: "nothing-to-retry" } : { events: [] };
  const raised: Event[] =
    minuteCap > state.cap.minutes ? [{ type: "budget.changed", by, cap: { ...state.cap, minutes: minuteCap } }] : [];
  return { events: [...raised, ...serverChanges(state, servers), { type: "run.resumed", by }] };
}

/** Has a gate judge again: for the latest batch, if it judges batches. */
function retryGate(state: State, by: string, gate: number): Response {
  if (liveUnits(state).length > 0) return { refusal: "busy" };
  if (state.wait?.kind === "question" || state.wait?.kind === "gaps") return { refusal: "nothing-to-retry" };
  const graph = new Graph(state);
  const def = graph.flow.steps.findLast(
    (step) => step.gate === GATES[gate] && !step.plugin && graph.slotsOf(step).some(({ key }) => state.units.has(key)),
  );
  const reach = def && reachOf(state, graph, def.name, state.batches.at(-1)?.tasks ?? []);
  if (!reach?.targets.length) return { refusal: "gate-not-run" };
  return {
    events: [
      { type: "run.resumed", by },
      { type: "steps.reopened", ...reach, why: `${by} asked for gate ${gate} again`, notes: [] },
    ],
  };
}

/** A run that stopped before its first gate holds no work, so a new start may take its place, on a newer base. */
export function replaceable(state: State): boolean {
  return state.wait?.kind === "stop" && !state.scan;
}
