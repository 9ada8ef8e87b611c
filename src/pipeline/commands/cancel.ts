import type { Definition } from "./definition.ts";

export const cancel: Definition = {
  help: "End the run. Its branches are kept",
  onReview: true,
  apply: (_state, _args, { by }) => [{ type: "run.ended", outcome: "cancelled", note: `Cancelled by ${by}` }],
  cli: { runsNoStep: true },
};
