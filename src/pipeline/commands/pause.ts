import type { Definition } from "./definition.ts";

export const pause: Definition = {
  help: "Start no further step. Work is kept",
  label: { name: "dg:paused", description: "Pause the Dev-Genius run" },
  apply: (_state, _args, { by }) => [{ type: "run.paused", by }],
  cli: { runsNoStep: true },
};
