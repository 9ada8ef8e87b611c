import { someText } from "./arguments.ts";
import type { Definition } from "./definition.ts";

export const goal: Definition<{ text: string }> = {
  syntax: "<condition>",
  help: "Keep planning and building, within the budget, until the condition is met",
  read: someText,
  flow: "feature",
  opening: ({ text }, by) => [{ type: "goal.set", by, text }],
  notOnAdopted: true,
  apply: (_, { text }, { by }) => [{ type: "goal.set", by, text }],
  cli: { argument: ["<condition...>"], verbatim: true, joinsLiveRun: true },
};
