import { z } from "zod";

/** Something that a request points to, as it stood at the command. */
export const Material = z.object({
  kind: z.enum(["issue", "code", "attachment"]),
  source: z.string(),
  text: z.string(),
});
export type Material = z.infer<typeof Material>;

/** What a request points to, and the experts were not given, or not whole. */
export const Omission = z.object({ source: z.string(), reason: z.string() });
export type Omission = z.infer<typeof Omission>;

/** A pull request that seems to do what a request asks for. `closes` is the issue that it names; else it has the same title. */
export const Duplicate = z.object({
  pull: z.number(),
  state: z.enum(["open", "draft", "merged"]),
  closes: z.number().optional(),
});
export type Duplicate = z.infer<typeof Duplicate>;
