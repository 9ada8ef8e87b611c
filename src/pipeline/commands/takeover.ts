import type { Definition } from "./definition.ts";

export const takeover: Definition = {
  help: "End the run and treat its pull request as a person's",
  rechecksPull: true,
  notOnAdopted: true,
  apply({ head, base }, _, { by }) {
    if (head === base.sha) return { refusal: "no-work" };
    return [{ type: "run.ended", outcome: "taken-over", note: `Taken over by ${by}` }];
  },
  grants: () => ({ takeover: true }),
  cli: { runsNoStep: true },
};
