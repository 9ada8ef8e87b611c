import type { Entry, EventOf } from "../../domain/events.ts";
import type { State } from "../state.ts";
import { receiveFeedback, settleAnswers } from "./feedback.ts";
import { accept, knownUnit, resume, unitFor } from "./units.ts";

// The part of the fold for what a run asks of people, and what they tell it.

type Topic =
  | "plan"
  | "document"
  | "confirmation"
  | "documents"
  | "spec"
  | "gaps"
  | "requirements"
  | "goal"
  | "feedback"
  | "question"
  | "mcp"
  | "finding";
type PeoplesEvent = Extract<Entry, { type: `${Topic}.${string}` }>;

export function applyPeoplesEvent(state: State, entry: PeoplesEvent): void {
  const { at } = entry;
  switch (entry.type) {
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
      state.spentPlanning ??= state.spent;
      state.wait = undefined;
      break;
    }
    case "plan.revised":
      state.revisions.push({ by: entry.by, text: entry.text });
      state.revisedSinceConsent = true;
      sendToPlanner(state, `A maintainer asks: ${entry.text}`);
      break;
    case "plan.steered":
      state.revisions.push({ by: entry.by, text: entry.text, steers: true });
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
      settleAnswers(
        state,
        state.feedback.filter(({ answer }) => answer),
      );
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
      receiveFeedback(state, entry);
      // It may answer a question or end a stop, but it approves nothing.
      if (!["approval", "documents", "consent"].includes(`${state.wait?.kind}`)) resume(state);
      break;
    case "question.asked": {
      const { unit, question, options, topic } = entry;
      state.wait = { id: state.events, unit, kind: "question", question, options, topic, at };
      break;
    }
    case "question.answered": {
      if (state.wait?.kind !== "question") throw new Error("no question is open");
      const { question, options, topic } = state.wait;
      state.answers.push({ by: entry.by, question, topic, text: withOption(entry.text, options) });
      resume(state);
      break;
    }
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
