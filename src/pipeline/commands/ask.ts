import { someText } from "./arguments.ts";
import type { Definition } from "./definition.ts";

export const ask: Definition<{ text: string }> = {
  syntax: "<question>",
  help: "Answer from the code, with checked citations. Changes nothing",
  read: someText,
  flow: "ask",
  cli: { argument: ["<question...>"], verbatim: true },
};
