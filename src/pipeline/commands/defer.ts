import { inline } from "../../text/escape.ts";
import { gapsNamed, openGaps } from "../deferrals.ts";
import { simplified } from "./arguments.ts";
import { type Definition, isStopped } from "./definition.ts";

/** `ids` is as typed: only the run knows where one id ends and the next begins. */
export const defer: Definition<{ ids: string; decision: "next" | "debt" | "ignore" }> = {
  syntax: "<ids> <next, debt or ignore>",
  help: "Decide on unproven requirements: another round, a follow-up issue, or drop them",
  read(line) {
    const words = line.words.split(" ");
    const decision = (["next", "debt", "ignore"] as const).find((known) => known === words.at(-1));
    const ids = simplified(words.slice(0, -1).join(" "));
    if (decision && ids) return { ids, decision };
    return "Nothing was deferred. Write the ids, or `all`, and then `next`, `debt` or `ignore`, such as `/dg defer FR-2, FR-5 debt`.";
  },
  before: ["spec"],
  apply(state, { ids, decision }, { id, by }) {
    const { wait } = state;
    const again = isStopped(state, "deferral");
    if (wait?.kind !== "gaps" && !again)
      return { refusal: "no-gap", text: "No requirement is waiting for a decision." };
    const decided = wait?.kind === "gaps" ? wait.requirements : [...state.deferrals.keys()];
    const requirements = gapsNamed(ids, ids.trim().toLowerCase() === "all" && !again ? openGaps(state) : decided);
    if (!requirements) {
      const open = inline(openGaps(state).slice(0, 50).join(", "));
      const text = `That names something that is not waiting for a decision. Those that are: ${open}.`;
      return { refusal: "not-a-gap", text };
    }
    const settled = again ? [{ type: "gaps.settled" as const }] : [];
    return [{ type: "requirements.deferred", requirements, decision, order: { id, by } }, ...settled];
  },
  grants: ({ decision }) => ({ deferral: decision }),
  cli: { argument: ["<ids-and-decision...>"] },
};
