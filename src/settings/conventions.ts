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
  guidanceTokens: z
    .number()
    .int()
    .min(0)
    .optional()
    .describe(
      "The most tokens of the repository's guidance that one brief holds: 4,000 unless set. With 0, none is read.",
    ),
  leaveOut: z
    .array(z.string().trim().min(1))
    .optional()
    .describe(
      'More files to keep out of briefs and searches, as lines of a .gitignore. One that starts with "!" brings files back.',
    ),
  testFiles: z
    .string()
    .trim()
    .regex(/^anywhere$|\{name\}/, 'must be "anywhere", or a path with {name} in it')
    .optional()
    .describe('Where a file\'s tests go, such as "test/{name}.test.js" or "{folder}/{name}_test.go", or "anywhere".'),
});
export type ConventionSettings = z.infer<typeof ConventionSettings>;
