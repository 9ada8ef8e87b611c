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
  pullRequestTemplate: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('The pull request template, or a folder of them, or "none".'),
  labels: z.array(z.string()).optional().describe("The only labels that a pull request takes from its issue."),
  milestone: z.boolean().optional().describe("Whether a pull request takes its issue's milestone."),
  requestReview: z.boolean().optional().describe("Whether the person who started a run is asked for a review."),
});
export type ConventionSettings = z.infer<typeof ConventionSettings>;
