import { workBranch } from "../state.ts";
import type { Definition } from "./definition.ts";

export const discard: Definition<{ confirmed: boolean }> = {
  syntax: "[confirm]",
  help: "Close the pull request and delete the work branch, after a confirmation",
  read({ words }) {
    if (words === "confirm" || words === "") return { confirmed: words === "confirm" };
    return "Nothing was discarded. Write `/dg discard`, or `/dg discard confirm` if you are sure.";
  },
  notOnAdopted: true,
  apply({ run }, { confirmed }, { by, prefix = "/dg" }) {
    if (confirmed) return [{ type: "run.ended", outcome: "discarded", note: `Discarded by ${by}` }];
    const text = `This closes the pull request and deletes ${workBranch(run)}. To go ahead: \`${prefix} discard confirm\`.`;
    return { refusal: "confirm-discard", text, complete: true };
  },
  cli: { help: "End the run and delete its work branch", ending: "discard" },
};
