import { z } from "zod";

/** Each key overrides what would be read from the repository. */
export const ConventionSettings = z.strictObject({
  subjects: z
    .enum(["conventional", "plain"])
    .optional()
    .describe("Word commits and the pull request's title as Conventional Commits, or as plain sentences."),
  signOff: z.boolean().optional().describe("Whether each commit ends with a Signed-off-by trailer."),
  changelog: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('The changelog, or the folder of its fragments, that each change adds to, or "none".'),
  format: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('The command that formats files in place before each commit, or "none".'),
  generate: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('The command that brings generated files up to date before each commit, or "none".'),
});
export type ConventionSettings = z.infer<typeof ConventionSettings>;
