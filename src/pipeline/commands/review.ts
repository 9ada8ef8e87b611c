import type { Definition } from "./definition.ts";

export const review: Definition = {
  help: "Review any pull request",
  flow: "review",
  cli: { help: "Review the commits on this branch, running none of their code" },
};
