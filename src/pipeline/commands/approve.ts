import { hasCondition } from "./arguments.ts";
import { type Definition, endStop, isStopped, writtenBefore } from "./definition.ts";

export const approve: Definition<{ plan?: number }> = {
  syntax: "[n]",
  help: "Approve the plan or the documents that wait. After a revision its number is required",
  label: { name: "dg:approved", description: "Approve what Dev-Genius is waiting on" },
  read({ words, below }) {
    const plan = /^(?:plan ?)?#?([1-9]\d{0,5})$/.exec(words)?.[1];
    if (!hasCondition(below) && (plan || words === "" || words === "plan")) return plan ? { plan: Number(plan) } : {};
    return "Nothing was approved. Write `/dg approve` alone or with the plan's number, or ask for a change with `/dg revise <text>`.";
  },
  rechecksPull: true,
  before: ["spec"],
  apply(state, { plan }, { id, by, at }) {
    const { wait, proposal } = state;
    const documents = wait?.kind === "documents" && wait;
    const shown = documents || ((wait?.kind === "approval" || isStopped(state, "approval")) && proposal);
    if (!shown) return { refusal: "nothing-to-approve", text: "No plan is waiting for approval." };
    const { number, hash } = shown;
    const latest = `${documents ? "version" : "plan"} ${number}`;
    if (plan === undefined && number > 1) {
      const text = `There has been a revision, so say which one you have read. The latest is ${latest}.`;
      return { refusal: "number-needed", text };
    }
    if ((plan ?? 1) !== number)
      return { refusal: "wrong-number", text: `That is not the one waiting. The latest is ${latest}.` };
    if (writtenBefore(at, shown.at)) {
      const text = `That approval was given before ${latest} was posted. Read it, then approve again.`;
      return { refusal: "approved-unseen", text };
    }
    if (documents) return [{ type: "documents.approved", hash, order: { id, by } }];
    return [...endStop(state, by), { type: "plan.approved", number, hash, order: { id, by } }];
  },
  grants: ({ plan = 1 }) => ({ approval: plan }),
  cli: { argument: ["[n]", "the plan's number"], number: "plan" },
};
