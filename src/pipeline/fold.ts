import type { Entry, EventOf } from "../domain/events.ts";
import { newsOf } from "./deployment.ts";
import { initialState } from "./initial-state.ts";
import { type State, unitOfAttempt } from "./state.ts";
import { accept, assign, charge, finish, goBack, knownUnit, liveUnit, reopen, resume, unitFor } from "./units.ts";

/** Events that change nothing that people see. */
const BOOKKEEPING: Entry["type"][] = [
  "command.received",
  "post.claimed",
  "post.made",
  "run.published",
  "deployment.claimed",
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
      const { nonce, job, reserved } = entry;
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
      if (unit.outcome?.kind === "verdict") unit.rounds.RETRY = (unit.rounds.RETRY ?? 0) + 1;
      break;
    }
    case "step.reused":
      // The approval, which has no output, stands again: the spec's change left the plan as it was.
      if (!state.specChange && state.units.get(entry.unit)?.attempts === 0) state.specChangedSinceConsent = false;
      Object.assign(knownUnit(state, entry.unit), { status: "passed", batch: entry.batch });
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
    case "plan.proposed": {
      const { number, hash, needsPerson, waits } = entry;
      unitFor(state, entry.unit, entry.unit, "plan").basis = undefined;
      state.proposal = { number, hash, needsPerson, waits, at };
      state.wait = { id: state.events, unit: entry.unit, kind: "approval" };
      break;
    }
    case "plan.approved": {
      const { plan, proposal, scan, wait } = state;
      if (!plan || !proposal) throw new Error("no plan has been proposed");
      if (wait?.kind === "approval")
        Object.assign(knownUnit(state, wait.unit), { status: "passed", basis: entry.hash });
      if (entry.order) {
        state.consent = {
          order: entry.order,
          number: entry.number,
          shownAt: proposal.at,
          plan,
          failing: scan?.baseline.failing ?? [],
        };
        state.revisedSinceConsent = false;
        state.specChangedSinceConsent = false;
      }
      state.approvedHash = entry.hash;
      state.wait = undefined;
      break;
    }
    case "plan.revised":
      state.revisions.push({ by: entry.by, text: entry.text });
      state.revisedSinceConsent = true;
      sendToPlanner(state, `A maintainer asks: ${entry.text}`);
      break;
    case "document.adopted":
      accept(state, unitFor(state, entry.unit, entry.unit, "document"), { kind: "document", document: entry.document });
      break;
    case "confirmation.carried":
      unitFor(state, entry.unit, entry.unit, "document").status = "passed";
      break;
    case "documents.proposed": {
      const { unit, number, hash } = entry;
      unitFor(state, unit, unit, "document");
      state.confirmations.set(unit, { number, shownAt: at });
      state.wait = { id: state.events, unit, kind: "documents", number, hash, at };
      break;
    }
    case "documents.approved": {
      const { wait } = state;
      if (wait?.kind !== "documents" || wait.hash !== entry.hash) throw new Error("those documents are not waiting");
      knownUnit(state, wait.unit).status = "passed";
      state.confirmations.set(`${wait.unit}`, { number: wait.number, shownAt: wait.at, order: entry.order });
      state.wait = undefined;
      break;
    }
    case "documents.revised":
      state.revisions.push({ by: entry.by, text: entry.text });
      break;
    case "spec.changed":
      noteSpecChange(state, entry);
      sendToPlanner(state, "The spec has changed.");
      break;
    case "gaps.found":
      state.wait = { id: state.events, unit: entry.unit, kind: "gaps", requirements: entry.requirements };
      break;
    case "requirements.deferred": {
      const { requirements, decision, order } = entry;
      const deferral = { decision, order };
      for (const id of requirements) state.deferrals.set(id, deferral);
      break;
    }
    case "gaps.settled":
      resume(state);
      for (const [id, { decision }] of state.deferrals) {
        if (decision !== "next") continue;
        state.deferrals.delete(id);
        state.replan.push(`A maintainer wants another round for ${id}, which gate 8 could not show to be met.`);
      }
      break;
    case "goal.set":
      state.goal = { by: entry.by, text: entry.text, planned: false };
      sendToPlanner(state, "A maintainer has set a goal.");
      break;
    case "feedback.received":
      state.feedback.push(...entry.items.map((item) => ({ ...item, by: entry.by })));
      sendToPlanner(state, "There is feedback on the pull request.");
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
      state.answers.push({
        by: entry.by,
        question: state.wait.question,
        text: withOption(entry.text, state.wait.options),
      });
      resume(state);
      break;
    case "mcp.asked":
      state.mcpAskedAt ??= at;
      state.wait = { id: state.events, kind: "consent" };
      break;
    case "mcp.answered":
      state.mcpConsent = { given: entry.given, order: entry.order };
      if (state.wait?.kind === "consent") state.wait = undefined;
      break;
    case "mcp.changed":
      Object.assign(state, { servers: entry.servers, mcpAskedAt: undefined, mcpConsent: undefined });
      break;
    case "finding.waived":
      state.waivers.set(entry.id, { id: entry.id, finding: entry.finding, reason: entry.reason, order: entry.order });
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
      state.ready = undefined;
      break;
    case "head.moved":
      state.sync ??= { from: state.head, merge: false };
      state.head = entry.head;
      state.headMoved = true;
      break;
    case "work.held":
    case "work.pushed":
      state.held = entry.type === "work.held";
      break;
    case "post.claimed":
      state.posts.set(entry.key, { nonce: entry.nonce, writer });
      break;
    case "post.made":
      state.posts.set(entry.key, { nonce: "", writer, made: { id: entry.id, url: entry.url } });
      break;
    case "deployment.claimed":
    case "deployment.started":
    case "deployment.ended":
      state.deployment = { ...state.deployment, ...newsOf(entry) };
      break;
    case "run.published":
      state.published = true;
      break;
    case "run.ready":
      state.ready = state.events;
      state.timesReady += 1;
      for (const item of state.feedback) item.answeredAt ??= state.ready;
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

/** A new plan may answer whatever the run was waiting for, so the wait ends. */
function sendToPlanner(state: State, note: string): void {
  state.replan.push(note);
  state.ready = undefined;
  resume(state);
}

/** People answer with the number that an option was shown under, which the next expert never saw. */
function withOption(answer: string, options: string[]): string {
  const [, number, rest] =
    /^(?:option )?#?([1-9])(?!\w|[.,]\d)[.):,]?(.*)$/is.exec(answer.normalize("NFKC").trim()) ?? [];
  const option = options[Number(number) - 1];
  if (!option) return answer;
  return rest?.trim() ? `${answer} (option ${number} was: ${option})` : option;
}

/** The event compares with the spec that the planner last saw, so a second change replaces the first. */
function noteSpecChange(
  state: State,
  { commit, hash, listed, added, reworded, removed }: EventOf<"spec.changed">,
): void {
  const { spec, specChange } = state;
  if (!spec) throw new Error("the run has no spec");
  state.specChange = { since: specChange?.since ?? spec.commit, added, reworded, removed };
  state.spec = { ...spec, commit, hash, listed };
  state.specChangedSinceConsent = state.approvedHash !== undefined;
  // What was decided or checked about the old words says nothing about the new.
  for (const id of [...reworded.map((entry) => entry.id), ...removed]) state.deferrals.delete(id);
  for (const unit of state.units.values()) if (unit.accepted?.kind === "docs") unit.basis = undefined;
}
