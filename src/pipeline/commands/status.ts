import type { Definition } from "./definition.ts";

export const status: Definition = { help: "Show where the run stands", rechecksPull: true, showsStatus: true };
