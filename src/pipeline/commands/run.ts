import type { Definition } from "./definition.ts";
import { type Starting, TEXT_AND_BASE } from "./options.ts";

export const run: Definition<Starting> = {
  ...TEXT_AND_BASE,
  help: "Plan and build without waiting",
  flow: "feature",
  cli: { argument: ["<request...>", "what you want changed"], verbatim: true },
};
