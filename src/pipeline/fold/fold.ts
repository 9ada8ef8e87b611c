import type { Entry } from "../../domain/events.ts";
import { type State, unitOfAttempt } from "../state.ts";
import { renewLimits, settleAnswers } from "./feedback.ts";
import { initialState } from "./initial-state.ts";
import { applyPeoplesEvent } from "./people.ts";
import {
  accept,
  assign,
  charge,
  finish,
  goBack,
  keepDraft,
  knownUnit,
  liveUnit,
  reopen,
  resume,
  skip,
} from "./units.ts";

/** Events that change nothing that people see. */
const BOOKKEEPING: Entry["type"][] = [
  "command.received",
  "step.saved",
  "post.claimed",
  "post.made",
  "run.published",
  "deployment.claimed",
  "deployment.released",
  "deployment.started",
  "deployment.ended",
];

/** The state that a log leads to. It interprets no flow, so a log reads the same whatever `decide` becomes. */
export function fold(entries: Entry[]): State {
  const [first, ...rest] = entries;
  if (first?.type !== "run.started") throw new Error("the log does not begin with run.started");
  const state = initialState(first);
  for (const entry of rest) apply(state, entry);
  return state;
}

/** Changes `state` in place, which keeps a fold linear. Callers own the state they pass. */
export function apply(state: State, entry: Entry): void {
  state.events += 1;
  if (!BOOKKEEPING.includes(entry.type)) {
    state.version = state.events;
    state.published = false;
  }
  const { at, writer } = entry;
  switch (entry.type) {
    case "run.started":
      throw new Error("the run starts twice");
    case "command.received":
      state.commands.set(entry.id, entry.writtenAt);
      if (entry.attached) state.attachedLater = [...(state.attachedLater ?? []), entry.attached];
      if (entry.on) state.onPullSince = entry.on === "pull" ? (state.onPullSince ?? state.events) : undefined;
      break;
    case "ci.failed":
      if (entry.mending.length > 0) state.onPullSince ??= state.events;
      if (entry.unmended.length > 0) state.ciReports.push({ id: state.events, unmended: entry.unmended });
      break;
    case "flow.revised":
      state.definition = { ...state.definition, steps: entry.steps, revised: true };
      break;
    case "batch.opened":
      state.batches.push({ id: entry.batch, tasks: entry.tasks });
      state.batchesOpened += 1;
      break;
    case "batch.finished": {
      const batch = state.batches.findLast(({ id }) => id === entry.batch);
      if (!batch) throw new Error(`there is no batch ${entry.batch}`);
      batch.checkpoint = { head: entry.head, drift: entry.drift };
      state.replan.push(...entry.replan);
      break;
    }
    case "step.assigned":
      assign(state, entry);
      break;
    case "step.claimed": {
      const unit = liveUnit(state, entry.attempt);
      unit.status = "claimed";
      unit.job = entry.job;
      unit.drafter = entry.attempt;
      unit.revisionsHeard = state.revisions.length;
      const { nonce, job, reserved } = entry;
      state.claims.set(entry.attempt, { unit: unit.key, nonce, job, reserved, at });
      state.unsandboxed ||= !entry.sandboxed;
      break;
    }
    case "step.saved":
      keepDraft(state, entry);
      break;
    case "step.finished":
      keepDraft(state, entry);
      finish(state, entry);
      break;
    case "step.discarded":
      keepDraft(state, entry);
      charge(state, entry.attempt, entry.cost);
      break;
    case "step.died": {
      const unit = unitOfAttempt(state, entry.attempt);
      if (unit) {
        reopen(unit);
        unit.deaths += 1;
      }
      state.spendEstimated ||= entry.cost.dollars > 0 && !entry.exact;
      charge(state, entry.attempt, entry.cost);
      break;
    }
    case "step.retried": {
      const unit = knownUnit(state, entry.unit);
      reopen(unit);
      if (unit.outcome?.kind === "verdict") unit.rounds.RETRY = (unit.rounds.RETRY ?? 0) + 1;
      break;
    }
    case "step.reused":
      // The approval, which has no output, stands again: the spec's change left the plan as it was.
      if (!state.specChange && state.units.get(entry.unit)?.attempts === 0) state.specChangedSinceConsent = false;
      Object.assign(knownUnit(state, entry.unit), { status: "passed", batch: entry.batch });
      break;
    case "step.skipped":
      skip(state, entry.unit);
      break;
    case "step.excused": {
      const unit = knownUnit(state, entry.unit);
      unit.verdict = { passed: true, subject: unit.verdict?.subject ?? "", summary: entry.summary };
      accept(state, unit, unit.latest);
      if (state.wait?.unit === unit.key) state.wait = undefined;
      break;
    }
    case "steps.reopened":
      goBack(state, entry);
      break;
    case "plugin.discovered":
    case "plugin.activated":
      break;
    case "plugin.ran":
    case "plugin.failed":
    case "plugin.skipped":
      state.plugins.set([entry.plugin, entry.kind, entry.name, entry.when, entry.unit].join(" "), entry);
      break;
    case "loop.set":
      state.loopMinutes = entry.minutes;
      break;
    case "budget.changed":
      state.cap = entry.cap;
      break;
    case "run.stopped": {
      const { unit, cause, message, fix, detail } = entry;
      state.wait = { id: state.events, kind: "stop", unit, cause, message, fix, detail };
      break;
    }
    case "run.paused":
      state.paused = true;
      break;
    case "run.resumed":
      if (!entry.keepsPause) state.paused = false;
      if (state.wait?.kind === "stop") resume(state);
      break;
    case "sync.requested":
      if (state.wait?.kind === "gaps") resume(state);
      state.sync = { from: state.sync?.from ?? state.head, merge: true };
      renewLimits(state);
      state.ready = undefined;
      break;
    case "head.moved":
      state.sync ??= { from: state.head, merge: false };
      state.head = entry.head;
      state.adopted &&= { ...state.adopted, head: entry.head };
      state.headMoved = true;
      break;
    case "work.held":
    case "work.pushed":
      if (entry.type === "work.pushed") state.heldAt = undefined;
      else if (!state.held) state.heldAt = entry.over;
      state.held = entry.type === "work.held";
      break;
    case "work.offered":
      state.adopted &&= { pull: state.adopted.pull, head: entry.head };
      Object.assign(state, { offer: entry.patch, held: false, heldAt: undefined });
      break;
    case "base.renamed":
      state.base = { ...state.base, branch: entry.branch };
      break;
    case "pull.retargeted":
      state.otherBase = entry.to;
      break;
    case "issue.gone":
      state.issueGone = true;
      // What people still need to read went with it.
      for (const key of ["status", `wait-${state.wait?.id}`]) state.posts.delete(key);
      break;
    case "run.reopened":
      state.end = undefined;
      break;
    case "post.claimed":
      state.posts.set(entry.key, { nonce: entry.nonce, writer });
      break;
    case "post.made":
      state.posts.set(entry.key, { nonce: "", writer, made: { id: entry.id, url: entry.url } });
      break;
    case "deployment.claimed":
      state.deployment = { ...state.deployment, claim: entry };
      break;
    case "deployment.started":
      state.deployment = { ...state.deployment, run: entry };
      break;
    case "deployment.ended":
      state.deployment = { ...state.deployment, end: entry };
      break;
    case "deployment.released":
      state.deployment = undefined;
      break;
    case "run.published":
      state.published = true;
      break;
    case "run.ready":
      state.ready = state.events;
      state.timesReady += 1;
      settleAnswers(state);
      break;
    case "run.ended":
      state.end = { outcome: entry.outcome, note: entry.note };
      state.wait = undefined;
      for (const unit of state.units.values()) if (unit.live) reopen(unit);
      break;
    default:
      applyPeoplesEvent(state, entry);
  }
}
