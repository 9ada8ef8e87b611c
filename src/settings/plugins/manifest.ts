import { z } from "zod";
import { Name, Pack, PackStep } from "../packs.ts";

/** Each holds the plugins of those before it. */
export const PROFILES = ["minimal", "standard", "strict"] as const;
const Profile = z.enum(PROFILES);

const Line = z.string().trim().min(1);
const Lines = z.array(Line).default([]);
const OneOrMore = z.preprocess((value) => (typeof value === "string" ? [value] : value), Lines);

export const PluginSettings = z.strictObject({
  profile: Profile.default("standard").describe("Switches on the plugins of this profile and of the lighter ones."),
  enable: Lines.describe("The ids of plugins to switch on whatever their profile."),
  disable: Lines.describe("The ids of plugins to switch off, in runs that are under way too."),
});

const command = { run: Line, seconds: z.number().positive().max(1_800).default(60) };

export const Manifest = z.strictObject({
  description: Line.max(300).optional(),
  profile: Profile.default("standard"),
  gates: z.record(z.string(), z.strictObject({ ...command, gate: Line.default("5") })).default({}),
  hooks: z.record(z.string(), z.strictObject({ ...command, before: OneOrMore, after: OneOrMore })).default({}),
  reporters: z.record(z.string(), z.strictObject(command)).default({}),
  experts: z.record(z.string(), PackStep.omit({ expert: true }).required({ prompt: true })).default({}),
  packs: z.record(Name, Pack).default({}),
});
export type Manifest = z.infer<typeof Manifest>;
