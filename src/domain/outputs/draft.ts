import { z } from "zod";

/** A file that a task's plan does not list, and that its developer was granted. */
export const ExtraFile = z.object({ path: z.string(), why: z.string(), isTest: z.boolean() });
export type ExtraFile = z.infer<typeof ExtraFile>;

/** What an attempt had written and did not deliver, so that the next one need not write it again. */
export const Draft = z.object({
  /** Holds the changed files. Its parent holds them as the attempt found them. */
  commit: z.string(),
  files: z.array(z.string()),
  /** The start of a developer's diff, for people to read. */
  diff: z.string().optional(),
  /** `red` is a commit like the other, with the files as they were when the tests were seen to fail. */
  tests: z.object({ red: z.string().optional(), locked: z.boolean(), reopened: z.array(z.string()) }).optional(),
  extraFiles: z.array(ExtraFile).optional(),
  /** It was judged and refused, and not merely cut short. */
  rejected: z.boolean().optional(),
});
export type Draft = z.infer<typeof Draft>;
