import { anyText } from "./arguments.ts";
import type { Definition } from "./definition.ts";

export const review: Definition<{ text: string }> = {
  syntax: "[focus]",
  help: "Review any pull request or, the next time, what is new in it",
  read: anyText,
  flow: "review",
  cli: {
    help: "Review the commits on this branch, running none of their code",
    argument: ["[focus...]"],
    verbatim: true,
  },
};
