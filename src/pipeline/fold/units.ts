import type { Cost, EventOf, Stamp } from "../../domain/events.ts";
import type { Subject } from "../../domain/flow.ts";
import { Signal } from "../../domain/gate.ts";
import type { Draft } from "../../domain/outputs/draft.ts";
import type { Output, OutputOf } from "../../domain/outputs/outputs.ts";
import { firstLine } from "../../text/wording.ts";
import { documentsHash, planHash } from "../approval.ts";
import { afterNewPrd, documentOf, doesNotApply } from "../documents.ts";
import { hashOfPart } from "../hash.ts";
import { codeOf, isReviewed, type State, type Unit, unitOfAttempt } from "../state.ts";
import { takeSteering } from "../steering.ts";
import { noteHeard } from "./feedback.ts";

// The part of the fold that changes units.

export function assign(state: State, entry: EventOf<"step.assigned"> & Stamp): void {
  const { attempt, step, subject, batch, tasks, at, writer } = entry;
  const newBatch = subject === "batch" && !state.units.has(entry.unit);
  const inherited = newBatch ? roundsSpent(state, step, tasks) : undefined;
  const unit = unitFor(state, entry.unit, step, subject);
  for (const task of newBatch ? tasks : []) {
    const last = state.units.get(state.batchUnits.get(`${step} ${task}`) ?? "");
    if (last?.draft && !unit.draft) [unit.draft, last.draft] = [last.draft, undefined];
    state.batchUnits.set(`${step} ${task}`, entry.unit);
  }
  Object.assign(unit, { batch, tasks, status: "assigned", basis: undefined, rounds: inherited ?? unit.rounds });
  unit.attempts += 1;
  unit.live = { id: attempt, at, writer };
  state.attempts.set(attempt, unit.key);
  if (entry.opensRound) state.round = { at, open: true };
  else if (state.round && subject === "batch") state.round.open = false;
}

/** A batch that is formed again has new units. With fresh limits, they could send its tasks back without end. */
function roundsSpent(state: State, step: string, tasks: string[]): Unit["rounds"] {
  const rounds: Unit["rounds"] = {};
  for (const task of tasks) {
    const last = state.units.get(state.batchUnits.get(`${step} ${task}`) ?? "");
    for (const signal of Signal.options) {
      const spent = last?.rounds[signal] ?? 0;
      if (signal !== "RETRY" && spent > (rounds[signal] ?? 0)) rounds[signal] = spent;
    }
  }
  return rounds;
}

export function keepDraft(state: State, { attempt, draft }: { attempt: string; draft?: Draft }): void {
  const unit = state.units.get(state.claims.get(attempt)?.unit ?? "");
  if (draft && unit?.drafter === attempt && unit.status !== "passed") unit.draft = draft;
}

export function finish(
  state: State,
  { attempt, outcome, output, remarks, heard, revisionsHeard, head, cost }: EventOf<"step.finished">,
): void {
  const unit = liveUnit(state, attempt);
  charge(state, attempt, cost);
  unit.live = undefined;
  unit.status = "finished";
  unit.outcome = outcome;
  unit.latest = output ?? unit.latest;
  if (outcome.kind === "continue") unit.continuations += 1;
  if (outcome.kind !== "verdict") return;
  const { verdict } = outcome;
  unit.verdict = verdict;
  if (verdict.passed) {
    state.head = head ?? state.head;
    unit.remarks = remarks;
    takeSteering(state, unit, revisionsHeard ?? unit.revisionsHeard ?? 0);
    if (heard) noteHeard(state, heard, head, output?.kind === "plan" ? output.plan : undefined);
    accept(state, unit, output);
    return;
  }
  if (output?.kind === "review" && isReviewed(state)) state.reviewed = undefined;
  unit.failures.push(verdict.reasons.map((reason) => firstLine(reason)).join(" "));
  for (const { id, title } of verdict.findings ?? []) state.waivable.set(id, title);
}

export function accept(state: State, unit: Unit, output: Output | undefined): void {
  unit.status = "passed";
  unit.accepted = output;
  unit.draft = undefined;
  unit.feedback = [];
  unit.failures = [];
  unit.rounds.RETRY = 0;
  unit.deaths = 0;
  unit.continuations = 0;
  state.generation += 1;
  if (output?.kind === "document" && unit.subject === "document") adoptDocument(state, unit, output);
  if (output?.kind === "scan") adoptScan(state, output);
  if (output?.kind === "architecture") state.architecture = output.architecture;
  if (output?.kind === "plan") adoptPlan(state, output);
  const readsAll = unit.subject === "head" || (state.batches.length < 2 && !state.definition.revised);
  if (output?.kind === "review" && readsAll) state.reviewed = { base: state.base.sha, head: state.head };
  if (output?.kind === "sync") catchUp(state, output);
  // Gate 3 compares the documents with the spec, so a pass that crossed a change to it cannot be reused.
  const crossed = output?.kind === "docs" && state.specChange;
  // A document also rests on all that people have said, so one that has fallen is always looked at again.
  // So is a plugin's gate, which rests on the plugin too.
  unit.basis = crossed || unit.subject === "document" || output?.kind === "plugin" ? undefined : basisOf(state, unit);
  unit.passedAt = codeOf(state);
}

export function skip(state: State, key: string): void {
  const unit = unitFor(state, key, key, "head");
  unit.status = "passed";
  unit.basis = basisOf(state, unit);
}

function adoptDocument(state: State, { key }: Unit, { document }: OutputOf<"document">): void {
  state.documents.set(key, document);
  // A PRD that no longer has screens takes its UI spec with it.
  for (const def of state.definition.steps) if (doesNotApply(state, def)) state.documents.delete(def.name);
}

function adoptScan(state: State, scan: OutputOf<"scan">): void {
  const { plan, scan: before } = state;
  if (plan && before && documentOf(state, "prd"))
    state.plan = { ...plan, requirements: afterNewPrd(plan.requirements, before.requirements, scan.requirements) };
  Object.assign(state, { scan, spec: state.spec ?? scan.spec });
}

function adoptPlan(state: State, { plan }: OutputOf<"plan">): void {
  state.plan = plan;
  // A goal that was set while the planner worked is still among the notes.
  if (state.goal && state.replan.length === 0) state.goal.planned = true;
  if (state.replan.length === 0) state.specChange = undefined;
}

function catchUp(state: State, { base, root, baseline, rebased, theirs, resolved }: OutputOf<"sync">): void {
  state.headMoved = state.head !== state.sync?.from || base !== state.base.sha;
  state.sync = undefined;
  if (state.head === state.base.sha) state.head = base;
  state.base = { ...state.base, sha: base };
  if (root) state.root = root;
  if (state.scan && baseline) state.scan = { ...state.scan, baseline };
  state.theirs = new Set([...state.theirs, ...theirs]);
  state.resolved = new Set([...state.resolved, ...resolved]);
  if (!rebased) return;
  for (const unit of state.units.values())
    if (unit.accepted?.kind === "work") unit.accepted = { ...unit.accepted, from: base };
}

/** Everything that a unit's verdict depends on. */
export function basisOf(state: State, { subject, tasks }: Pick<Unit, "subject" | "tasks">): string {
  const { plan, architecture } = state;
  if (subject === "base") return `${state.base.sha}${documentOf(state, "prd") ? documentsHash(state) : ""}`;
  if (subject === "plan") return planHash(state);
  if (subject === "head") return `${codeOf(state)} ${planHash(state)}`;
  const assignment = [
    ...partsFor(tasks, plan?.tasks, ({ id }) => [id]),
    ...partsFor(tasks, architecture?.responses, ({ task }) => [task]),
    ...partsFor(tasks, architecture?.contracts, (contract) => contract.tasks),
  ].map(hashOfPart);
  return subject === "task" ? `${assignment}` : `${codeOf(state)} ${assignment}`;
}

const partsByTask = new WeakMap<object[], Map<string, object[]>>();

/** Those of an accepted output's parts that concern the tasks. To search them at every pass would make a fold quadratic. */
function partsFor<Part extends object>(
  tasks: string[],
  parts: Part[] = [],
  tasksOf: (part: Part) => string[],
): object[] {
  const index = partsByTask.get(parts) ?? new Map<string, object[]>();
  if (index.size === 0) {
    for (const part of parts) for (const id of tasksOf(part)) index.set(id, [...(index.get(id) ?? []), part]);
    partsByTask.set(parts, index);
  }
  return tasks.toSorted().flatMap((id) => index.get(id) ?? []);
}

export function goBack(
  state: State,
  { targets, stale, droppedBatches, from, notes, replan }: EventOf<"steps.reopened">,
): void {
  state.generation += 1;
  const units = [...targets, ...stale].map((key) => knownUnit(state, key));
  for (const unit of units) {
    const document =
      unit.subject === "document" || unit.accepted?.kind === "plan" || unit.accepted?.kind === "architecture";
    if (document && unit.status === "passed" && unit.accepted)
      unit.superseded.unshift({ generation: state.generation, output: unit.accepted });
    reopen(unit);
  }
  for (const unit of units.slice(0, targets.length)) {
    unit.feedback.push(...notes);
    unit.basis = undefined;
    if (from) unit.timesSentBack += 1;
  }
  if (from) {
    const { rounds } = knownUnit(state, from.unit);
    rounds[from.signal] = (rounds[from.signal] ?? 0) + 1;
    rounds.RETRY = 0;
  }
  const reopened = new Set(units.map(({ batch }) => batch));
  state.batches = state.batches.filter(({ id }) => !droppedBatches?.includes(id));
  for (const batch of state.batches) if (reopened.has(batch.id)) batch.checkpoint = undefined;
  if (replan) state.replan = [];
  // A plan that is being made again no longer waits for approval, nor do gaps that are being judged again for a decision.
  const { wait } = state;
  if (wait && ["approval", "documents", "gaps"].includes(wait.kind) && units.some(({ key }) => key === wait.unit))
    state.wait = undefined;
  state.headMoved = false;
  state.ready = undefined;
}

/** A person has looked, so the unit that waited starts again with its limits renewed. */
export function resume(state: State): void {
  const unit = state.units.get(state.wait?.unit ?? "");
  if (unit) {
    if (unit.status !== "passed") reopen(unit);
    unit.rounds = {};
    unit.deaths = 0;
    unit.continuations = 0;
  }
  // An interruption, a rejected key or a spent budget stops a whole batch, and one retry answers for all of it.
  const cause = state.wait?.kind === "stop" && state.wait.cause;
  for (const other of state.units.values())
    if (other.status === "finished" && other.outcome?.kind === "stop" && other.outcome.cause === cause) reopen(other);
  state.wait = undefined;
}

export function reopen(unit: Unit): void {
  unit.status = "open";
  unit.live = undefined;
}

export function charge(state: State, attempt: string, cost: Cost): void {
  state.claims.delete(attempt);
  state.attempts.delete(attempt);
  state.spent = { dollars: state.spent.dollars + cost.dollars, minutes: state.spent.minutes + cost.minutes };
}

export function unitFor(state: State, key: string, step: string, subject: Subject): Unit {
  const counters = { attempts: 0, deaths: 0, continuations: 0, timesSentBack: 0, rounds: {} };
  const unit = state.units.get(key) ?? {
    key,
    step,
    subject,
    tasks: [],
    status: "open",
    feedback: [],
    failures: [],
    superseded: [],
    ...counters,
  };
  state.units.set(key, unit);
  return unit;
}

export function knownUnit(state: State, key: string | undefined): Unit {
  const unit = state.units.get(key ?? "");
  if (!unit) throw new Error(`there is no step ${key}`);
  return unit;
}

export function liveUnit(state: State, attempt: string): Unit {
  const unit = unitOfAttempt(state, attempt);
  if (!unit) throw new Error(`attempt ${attempt} is not under way`);
  return unit;
}
