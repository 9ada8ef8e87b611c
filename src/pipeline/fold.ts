import type { Cost, Entry, EventOf } from "../domain/events.ts";
import { type State, type Unit, unitOfAttempt } from "./state.ts";

/** The state that a log leads to. It knows no flow, so a log reads the same whatever the flows become. */
export function fold(entries: Entry[]): State {
  const [first, ...rest] = entries;
  if (first?.type !== "run.started") throw new Error("the log does not begin with run.started");
  const { type, at, ...start } = first;
  const state: State = {
    ...start,
    events: 1,
    head: start.base.sha,
    headMoved: false,
    held: false,
    units: new Map(),
    attempts: new Map(),
    claims: new Map(),
    batches: [],
    batchesOpened: 0,
    revisions: [],
    answers: [],
    commands: new Set(),
    posts: new Map(),
    spent: { dollars: 0, minutes: 0 },
    spendEstimated: false,
    unsandboxed: false,
    ready: false,
  };
  for (const entry of rest) apply(state, entry);
  return state;
}

/** Changes `state` in place, which keeps a fold linear. Callers own the state they pass. */
export function apply(state: State, entry: Entry): void {
  state.events += 1;
  switch (entry.type) {
    case "run.started":
      throw new Error("the run starts twice");
    case "command.received":
      state.commands.add(entry.id);
      break;
    case "batch.opened":
      state.batches.push({ id: entry.batch, tasks: entry.tasks });
      state.batchesOpened += 1;
      break;
    case "step.assigned": {
      const unit = unitFor(state, entry.unit, entry.step);
      unit.batch = entry.batch;
      unit.tasks = entry.tasks;
      unit.status = "assigned";
      unit.attempts += 1;
      unit.live = { id: entry.attempt, since: entry.at };
      state.attempts.set(entry.attempt, entry.unit);
      break;
    }
    case "step.claimed": {
      const unit = liveUnit(state, entry.attempt);
      unit.status = "claimed";
      unit.job = entry.job;
      const { nonce, job, reserved, at } = entry;
      state.claims.set(entry.attempt, { unit: unit.key, nonce, job, reserved, at });
      state.unsandboxed ||= !entry.sandboxed;
      break;
    }
    case "step.finished":
      finish(state, entry);
      break;
    case "step.discarded":
      charge(state, entry.attempt, entry.cost);
      break;
    case "step.died": {
      const unit = unitOfAttempt(state, entry.attempt);
      if (unit) {
        reopen(unit);
        unit.deaths += 1;
      }
      state.spendEstimated ||= entry.cost.dollars > 0;
      charge(state, entry.attempt, entry.cost);
      break;
    }
    case "step.retried": {
      const unit = knownUnit(state, entry.unit);
      reopen(unit);
      unit.rounds.RETRY = (unit.rounds.RETRY ?? 0) + 1;
      break;
    }
    case "steps.reopened":
      goBack(state, entry);
      break;
    case "plan.proposed":
      unitFor(state, entry.unit, entry.unit);
      state.proposal = { number: entry.number, hash: entry.hash, needsPerson: entry.needsPerson, at: entry.at };
      state.wait = { id: state.events, unit: entry.unit, kind: "approval" };
      break;
    case "plan.approved":
      if (!state.proposal) throw new Error("no plan has been proposed");
      if (state.wait?.kind === "approval") knownUnit(state, state.wait.unit).status = "passed";
      state.approval = { number: entry.number, hash: entry.hash, order: entry.order, shownAt: state.proposal.at };
      state.wait = undefined;
      break;
    case "plan.revised":
      state.revisions.push({ by: entry.by, text: entry.text });
      resume(state);
      break;
    case "question.asked":
      state.wait = {
        id: state.events,
        unit: entry.unit,
        kind: "question",
        question: entry.question,
        options: entry.options,
      };
      break;
    case "question.answered":
      if (state.wait?.kind !== "question") throw new Error("no question is open");
      state.answers.push({ by: entry.by, question: state.wait.question, text: entry.text });
      resume(state);
      break;
    case "budget.changed":
      state.cap = entry.cap;
      break;
    case "run.stopped": {
      const { type, at, ...stop } = entry;
      state.wait = { id: state.events, kind: "stop", ...stop };
      break;
    }
    case "run.resumed":
      resume(state);
      break;
    case "head.moved":
      state.head = entry.head;
      state.headMoved = true;
      break;
    case "work.held":
    case "work.pushed":
      state.held = entry.type === "work.held";
      break;
    case "post.claimed":
      state.posts.set(entry.key, { nonce: entry.nonce, claimedAt: entry.at });
      break;
    case "post.made":
      state.posts.set(entry.key, { nonce: "", claimedAt: entry.at, made: { id: entry.id, url: entry.url } });
      break;
    case "run.ready":
      state.ready = true;
      break;
    case "run.ended":
      state.end = { outcome: entry.outcome, note: entry.note };
      state.wait = undefined;
      for (const unit of state.units.values()) if (unit.live) reopen(unit);
      break;
    default:
      entry satisfies never;
  }
}

function finish(state: State, { attempt, outcome, output, remarks, head, cost }: EventOf<"step.finished">): void {
  const unit = liveUnit(state, attempt);
  charge(state, attempt, cost);
  unit.live = undefined;
  unit.status = "finished";
  unit.outcome = outcome;
  unit.latest = output ?? unit.latest;
  if (outcome.kind !== "verdict") return;
  unit.verdict = outcome.verdict;
  if (!outcome.verdict.passed) {
    unit.failures.push(outcome.verdict.reasons.map((reason) => reason.split("\n", 1)[0]).join(" "));
    return;
  }
  unit.status = "passed";
  unit.accepted = output;
  unit.remarks = remarks;
  unit.feedback = [];
  unit.failures = [];
  unit.rounds.RETRY = 0;
  unit.deaths = 0;
  state.head = head ?? state.head;
  if (output?.kind === "scan") state.scan = output;
  if (output?.kind === "plan") state.plan = output.plan;
  if (output?.kind === "architecture") state.architecture = output.architecture;
}

function goBack(state: State, { targets, stale, droppedBatch, from, notes }: EventOf<"steps.reopened">): void {
  for (const key of [...targets, ...stale]) reopen(knownUnit(state, key));
  for (const key of targets) knownUnit(state, key).feedback.push(...notes);
  if (from) {
    const { rounds } = knownUnit(state, from.unit);
    rounds[from.signal] = (rounds[from.signal] ?? 0) + 1;
    rounds.RETRY = 0;
  }
  if (droppedBatch) state.batches = state.batches.filter((batch) => batch.id !== droppedBatch);
  state.headMoved = false;
  state.ready = false;
}

/** A person has looked, so the unit that waited starts again with its limits renewed. */
function resume(state: State): void {
  const unit = state.units.get(state.wait?.unit ?? "");
  if (unit) {
    reopen(unit);
    unit.rounds = {};
    unit.deaths = 0;
  }
  state.wait = undefined;
}

function reopen(unit: Unit): void {
  unit.status = "open";
  unit.live = undefined;
}

function charge(state: State, attempt: string, cost: Cost): void {
  state.claims.delete(attempt);
  state.attempts.delete(attempt);
  state.spent = { dollars: state.spent.dollars + cost.dollars, minutes: state.spent.minutes + cost.minutes };
}

function unitFor(state: State, key: string, step: string): Unit {
  const fresh: Unit = {
    key,
    step,
    tasks: [],
    status: "open",
    attempts: 0,
    feedback: [],
    failures: [],
    rounds: {},
    deaths: 0,
  };
  const unit = state.units.get(key) ?? fresh;
  state.units.set(key, unit);
  return unit;
}

function knownUnit(state: State, key: string | undefined): Unit {
  const unit = state.units.get(key ?? "");
  if (!unit) throw new Error(`there is no step ${key}`);
  return unit;
}

function liveUnit(state: State, attempt: string): Unit {
  const unit = unitOfAttempt(state, attempt);
  if (!unit) throw new Error(`attempt ${attempt} is not under way`);
  return unit;
}
