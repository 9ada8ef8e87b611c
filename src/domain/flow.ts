import { z } from "zod";
import { Gate, Signal } from "./gate.ts";
import { PluginCall } from "./plugins.ts";

/** The quality checks of gate 5. */
export const CHECKS = [
  "types",
  "lint",
  "build",
  "format",
  "generate",
  "secrets",
  "dependencies",
  "coverage",
  "e2e",
  "lighthouse",
  "latency",
  "pages",
] as const;
export const CheckName = z.enum(CHECKS);
export type CheckName = z.infer<typeof CheckName>;

/** The stages of the idea flow, in order. */
export const STAGES = ["brief", "planning", "review", "development", "deployment"] as const;
export const Stage = z.enum(STAGES);
export type Stage = z.infer<typeof Stage>;

/** What a verdict is about, and so what ends it. */
export const Subject = z.enum(["document", "base", "plan", "task", "batch", "head"]);
export type Subject = z.infer<typeof Subject>;

/** `or` lists other steps that the verdict may name in place of `to`. */
const Route = z.object({ to: z.string(), or: z.array(z.string()).optional(), limit: z.number() });
export type Route = z.infer<typeof Route>;

export const StepDef = z.object({
  name: z.string(),
  /** The code that runs it, where that has another name. */
  uses: z.string().optional(),
  needs: z.array(z.string()),
  each: z.enum(["run", "batch", "task"]),
  gate: Gate.optional(),
  /** Absent where the step is code alone, or a person's. */
  expert: z.string().optional(),
  /** A person approves the plan, or the documents since the last approval. */
  person: z.boolean().optional(),
  subject: Subject,
  stage: Stage.optional(),
  /**
   * `interface` and `service` say what the product must have or be for the step to apply. `sync` runs outside the order
   * of the rest, whenever the work branch must catch up with people or with its base. The last three are a
   * revision's, and say what must be waiting for the step.
   */
  when: z.enum(["several-batches", "interface", "service", "sync", "suggestions", "feedback", "new-code"]).optional(),
  /** For a step of a revision: the one that did its work for the plan's tasks. */
  again: z.string().optional(),
  /** Code may find that it needs no expert, so a job without a model can try it. */
  codeFirst: z.boolean().optional(),
  /** Code signs a small change off, and asks the expert only about others. */
  signsOff: z.boolean().optional(),
  /** What a team's own expert is asked to write. */
  prompt: z.string().optional(),
  /** The plugin's gate that it is. */
  plugin: PluginCall.optional(),
  /** The plugins' hooks and reporters that run with each of its attempts. */
  before: z.array(PluginCall).optional(),
  after: z.array(PluginCall).optional(),
  /** A signal with no route stops the run for a person. */
  onReject: z.partialRecord(Signal, Route),
});
export type StepDef = z.infer<typeof StepDef>;

export const ROLES = ["full", "core"] as const;
export const HITL_LEVELS = ["auto", "interactive", "off"] as const;

/** The options of `/dg build`. */
export const BuildOptions = z.object({
  skipUi: z.boolean().optional(),
  skipDeploy: z.boolean().optional(),
  quick: z.boolean().optional(),
  roles: z.enum(ROLES).optional(),
  hitlLevel: z.enum(HITL_LEVELS).optional(),
  continueFrom: Stage.optional(),
});
export type BuildOptions = z.infer<typeof BuildOptions>;

/** A flow as one run plays it. The log holds it, so a later change of settings or of version does not alter the run. */
export const Flow = z.object({
  pack: z.string(),
  /** In an order that puts each step after those it needs. */
  steps: z.array(StepDef),
  /** Where revisions, goals and feedback go. A flow without it changes no code, and ends with its one verdict. */
  reviseAt: z.string().optional(),
  /** It has the steps of a revision. */
  revised: z.boolean().optional(),
  checks: z.array(CheckName),
  /** Experts decide for themselves, and ask nobody. */
  unattended: z.boolean().optional(),
  /** The stage at which it takes over from an earlier run. */
  from: Stage.optional(),
  /** As they were typed, for a command that starts the build again. */
  options: BuildOptions.optional(),
});
export type Flow = z.infer<typeof Flow>;
