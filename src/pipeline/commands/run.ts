import { anyText } from "./arguments.ts";
import type { Definition } from "./definition.ts";

export const run: Definition<{ text: string }> = {
  syntax: "[text]",
  help: "Plan and build without waiting",
  read: anyText,
  flow: "feature",
  cli: { argument: ["<request...>", "what you want changed"], verbatim: true },
};
