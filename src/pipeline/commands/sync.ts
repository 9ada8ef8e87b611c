import { liveUnits } from "../state.ts";
import { type Definition, endStop, isStopped } from "./definition.ts";

export const sync: Definition = {
  help: "Merge the base branch in",
  before: ["spec"],
  notOnAdopted: true,
  apply(state, _, { by }) {
    if (state.head === state.base.sha && !isStopped(state, "base")) return { refusal: "no-work" };
    // A sync that began for a person's push leaves the base out, and its result would pass for this one's.
    const stale = state.sync?.merge === false ? liveUnits(state).map(({ key }) => key) : [];
    const why = `${by} asked for the base too`;
    const restart = stale.length > 0 ? [{ type: "steps.reopened" as const, targets: [], stale, why, notes: [] }] : [];
    return [{ type: "sync.requested", by }, ...restart, ...endStop(state, by)];
  },
};
