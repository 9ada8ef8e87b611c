import type { EventOf } from "../../domain/events.ts";
import type { Heard } from "../../domain/outputs/heard.ts";
import type { Plan } from "../../domain/outputs/plan.ts";
import { currentItems } from "../answers.ts";
import { hashOfPart } from "../hash.ts";
import type { State } from "../state.ts";

// The part of the fold that follows each item of feedback to its answer.

export function receiveFeedback(state: State, { by, items }: EventOf<"feedback.received">): void {
  const arrival = { head: state.head, batches: state.batchesOpened, command: [...state.commands.keys()].at(-1) };
  state.feedback.push(...items.map((item) => ({ ...item, by, arrival, commits: [] })));
  state.ready = undefined;
  renewLimits(state);
}

/** A limit is for one request, and not for the life of the pull request. */
export function renewLimits({ units, definition }: State): void {
  for (const { name } of definition.steps.filter(({ again }) => again))
    Object.assign(units.get(name) ?? {}, { rounds: {}, timesSentBack: 0 });
}

/** `commit` is the one that the step made, if any. Without one, what is done was done by the tasks that led to the head. */
export function noteHeard(
  state: State,
  { answers = [], passedOn = [], takenBack = [], grants = [], offer }: Heard,
  commit?: string,
  plan?: Plan,
): void {
  for (const item of currentItems(state)) {
    const answer = answers.find((each) => each.item === item.id);
    const passed = passedOn.find((each) => each.item === item.id);
    if (takenBack.includes(item.id)) {
      item.commits = [];
      item.answer = { outcome: "not-done", reply: "The suggestion was applied, and then taken back." };
    }
    if (answer && answer.outcome !== "done" && item.answer?.outcome === "done") item.commits = [];
    if (answer) item.answer = { outcome: answer.outcome, reply: answer.reply };
    if (passed) item.passedOn = passed.why;
    if ((answer?.outcome === "done" || passed?.applied) && (commit || item.commits.length === 0))
      item.commits.push(commit ?? state.head);
  }
  state.grants.push(...grants.map((grant) => (plan ? { ...grant, tasks: plan.tasks.map(hashOfPart) } : grant)));
  state.offer = offer ?? state.offer;
}

/** The gates have spoken, so the answers can be given. */
export function settleAnswers(state: State, items = state.feedback): void {
  for (const item of items) item.answeredAt ??= state.events;
}
