import type { Definition } from "./definition.ts";

export const merge: Definition = {
  help: "Merge the judged commit, if the gates and CI are green",
  before: ["merge"],
  notOnAdopted: true,
  apply({ ready, wait, otherBase }, _, { by }) {
    if (!ready || wait) return { refusal: "not-ready", text: "Not every gate has passed on the current head." };
    return otherBase ? { refusal: "other-base" } : [{ type: "run.ended", outcome: "merged", note: `Merged by ${by}` }];
  },
  cli: { help: "Merge the judged commit into the branch that the run began on", ending: "merge" },
};
