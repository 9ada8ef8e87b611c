import { z } from "zod";
import { Text } from "./outputs/plan.ts";

/** One command of a plugin. `hash` is of the plugin's files. */
export const PluginCall = z.object({
  plugin: z.string(),
  kind: z.enum(["gate", "hook", "reporter"]),
  name: z.string(),
  hash: z.string(),
});
export type PluginCall = z.infer<typeof PluginCall>;

/** What a plugin's gate objects to. */
export const PluginFinding = z.strictObject({
  message: Text,
  file: Text.nullish(),
  line: z.number().int().min(1).nullish(),
});
export type PluginFinding = z.infer<typeof PluginFinding>;

const call = { ...PluginCall.shape, unit: z.string(), when: z.enum(["before", "after"]).optional() };

export const PLUGIN_EVENTS = [
  /** `off` says why the run does without it. */
  z.object({ type: z.literal("plugin.discovered"), plugin: z.string(), off: z.string().optional() }),
  z.object({ type: z.literal("plugin.activated"), plugin: z.string(), hash: z.string(), why: z.string() }),
  /** `text` is what a hook or a reporter printed. */
  z.object({ type: z.literal("plugin.ran"), ...call, text: z.string() }),
  z.object({ type: z.literal("plugin.failed"), ...call, message: z.string(), detail: z.string() }),
  /** The plugin was switched off after the run began. */
  z.object({ type: z.literal("plugin.skipped"), ...call }),
] as const;
export type PluginEvent = z.infer<(typeof PLUGIN_EVENTS)[number]>;
/** How one call ended. */
export type PluginResult = Extract<PluginEvent, { unit: string }>;

/** `The gate licences of the plugin legal` */
export function callName({ plugin, kind, name }: PluginCall): string {
  return `The ${kind} ${name} of the plugin ${plugin}`;
}
