import { z } from "zod";
import { type BuildOptions, CHECKS, CheckName } from "../domain/flow.ts";

/** Of a pack, a step or an expert. */
export const Name = z.string().normalize("NFKC").trim().toLowerCase().min(1);
const Names = z.array(Name);

export const PackStep = z.strictObject({
  expert: Name.optional().describe("Who does the step, or `none` for code alone"),
  needs: Names.default([]).describe("Further steps that it waits for"),
  before: Names.default([]).describe("Steps that wait for it"),
  prompt: z
    .string()
    .trim()
    .min(1)
    .max(20_000)
    .optional()
    .describe("Makes it a new step, in which the expert writes what this asks for"),
});
export type PackStep = z.infer<typeof PackStep>;

export const Pack = z.strictObject({
  extends: Name.default("default").describe("The pack that it starts from"),
  without: Names.default([]).describe("Steps to leave out"),
  steps: z.record(Name, PackStep).default({}).describe("Steps to change or add, by name"),
  checks: z.array(CheckName).optional().describe("The quality checks of gate 5, in place of the inherited ones"),
});
export type Pack = z.infer<typeof Pack>;

/** A pack, with the file and field that a mistake in it is reported under. `steps` is the key of its steps there. */
export interface Layer extends Omit<Pack, "extends"> {
  source: { file: string; field: string; steps?: string };
  /** The value of `--roles` that adds it to a run. Any other value takes it away. */
  roles?: BuildOptions["roles"];
}

const OFFLINE_CHECKS = CHECKS.filter((name) => name !== "lighthouse" && name !== "latency");

/** All nine gates stand, with fewer roles: the architect plans and reviews, and code does what it can alone. */
const CORE = Pack.parse({
  without: ["ui", "tech-review", "devops"],
  steps: {
    plan: { expert: "architect" },
    docs: { expert: "none" },
    review: { expert: "architect" },
    "final-review": { expert: "architect" },
    rescan: { expert: "none" },
  },
});

export const BUILT_IN_PACKS: Record<string, Pack & Pick<Layer, "roles">> = {
  default: Pack.parse({ checks: OFFLINE_CHECKS }),
  core: { ...CORE, roles: "core" },
  "api-only": Pack.parse({ without: ["ui"], checks: [...OFFLINE_CHECKS, "latency"] }),
  "web-app": Pack.parse({ checks: CHECKS }),
};
