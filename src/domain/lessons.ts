import { z } from "zod";

export const MOST_LESSONS = 50;
export const LESSON_CHARS = 200;

/** What a writer corrected in a review, as a rule for later changes. */
export const Lesson = z.object({
  id: z.string(),
  text: z.string(),
  /** Files and folders from the root. A dot is the whole repository. */
  paths: z.array(z.string()),
  by: z.string(),
  /** Where they said it. */
  url: z.string(),
});
export type Lesson = z.infer<typeof Lesson>;

export const Lessons = z.object({
  /** Oldest first. */
  kept: z.array(Lesson),
  /** Those that people have deleted, so that none is learnt again. */
  forgotten: z.array(Lesson),
  /** How many ids have been given out. */
  count: z.number(),
});
export type Lessons = z.infer<typeof Lessons>;

export const NO_LESSONS: Lessons = { kept: [], forgotten: [], count: 0 };
