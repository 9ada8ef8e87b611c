import { z } from "zod";

const Lines = z.array(z.string());

/** A reviewer's replacement for some lines of a file. Lines are held without their ends. */
export const Suggestion = z.object({
  path: z.string(),
  /** The commit that it was made on, and a hash of the file's lines there. */
  commit: z.string(),
  fileHash: z.string(),
  /** The first of its lines there, counted from 1. */
  line: z.number(),
  oldLines: Lines,
  newLines: Lines,
  /** Enough of the lines around them to tell the place from any other in that file. Absent if no few lines do. */
  context: z.object({ above: Lines, below: Lines }).optional(),
});
export type Suggestion = z.infer<typeof Suggestion>;

/** One thing that is open on a pull request, and is owed one answer. */
export const Feedback = z.object({
  id: z.string(),
  /** The command's own text, a review thread, a review's summary, a plain comment, or a failed check. */
  kind: z.enum(["text", "thread", "review", "comment", "ci"]),
  /** Names what was said or what failed, so that it is taken only once. */
  source: z.string().optional(),
  url: z.string().optional(),
  /** The first comment of the review thread in which it is answered. Without one, that is on the pull request. */
  thread: z.number().optional(),
  author: z.string().optional(),
  /** Read it with `isWritersWord`. */
  byWriter: z.boolean().optional(),
  title: z.string(),
  text: z.string(),
  /** Of a thread in which Dev-Genius has spoken too, what writers said. */
  writersText: z.string().optional(),
  /** Only where the thread leaves no doubt that this very replacement is wanted. */
  suggestion: Suggestion.optional(),
  /** The words beside the suggestion may ask for more than it does. */
  asksMore: z.boolean().optional(),
  /** For a failed check that nobody asked to have mended: which such round of the run it is, and on what head. */
  mend: z.object({ number: z.number(), head: z.string() }).optional(),
});
export type Feedback = z.infer<typeof Feedback>;
/** As it is gathered, before a run has numbered it. */
export type FeedbackItem = Omit<Feedback, "id">;

/** A failed check that is only reported: the base has it too, or the run has used its mends or its budget. */
export const Unmended = Feedback.pick({ source: true, title: true, url: true }).extend({
  why: z.enum(["base", "limit", "budget"]),
});
export type Unmended = z.infer<typeof Unmended>;

/** Only a writer's word approves anything. A check's output is none, nor is a finding of Dev-Genius's own review. */
export function isWritersWord({ byWriter, kind }: Pick<Feedback, "byWriter" | "kind">): boolean {
  return byWriter ?? kind !== "ci";
}

/** What is said, once, where an item was raised. */
export type Answer = {
  item: Feedback;
  /** The number of the event that settled it. The answers of one round share a comment. */
  round: number;
  /** Plain text: what was done, or why nothing was. */
  reply: string;
} & (
  | { outcome: "done"; commits: string[] }
  | { outcome: "not-done" }
  /** The branch cannot be pushed to. `patch` is git's diff from the pull request's `head`, and items may share one. */
  | { outcome: "offered"; head: string; patch: string }
);
