import { type Definition, isStopped } from "./definition.ts";

export const resume: Definition = {
  help: "Carry on after a pause",
  before: ["spec"],
  apply(state, _, { by }) {
    if (state.paused || isStopped(state)) return [{ type: "run.resumed", by }];
    return { refusal: "not-paused", text: "The run is not paused." };
  },
};
