import { z } from "zod";
import { Text } from "./plan.ts";

export const Reply = z.object({
  item: Text.describe("The id of the feedback"),
  outcome: z.enum(["done", "not-done", "not-the-change"]),
  reply: Text.describe("What you did, the answer, or why nothing changes, in a sentence or two"),
});
export type Reply = z.infer<typeof Reply>;

/** A writer's words in an item of feedback, taken as the approval for changing a test file, a criterion or a requirement. */
export const Grant = z.object({
  item: z.string(),
  kind: z.enum(["expectation", "criterion", "requirement"]),
  subject: z.string(),
  quote: z.string(),
  /** The tests whose expectations a revision changed under it. An empty id stands for what belongs to no test. */
  tests: z.array(z.string()).optional(),
});
export type Grant = z.infer<typeof Grant>;

/** What a step that passed has made of the feedback. */
export const Heard = z.object({
  answers: z.array(Reply).optional(),
  /** The suggestions that the developer must look at. */
  passedOn: z.array(z.object({ item: z.string(), why: z.string(), applied: z.boolean().optional() })).optional(),
  /** The items whose suggestions were applied, and no longer are. */
  takenBack: z.array(z.string()).optional(),
  grants: z.array(Grant).optional(),
  /** All that the run has changed, as a diff, where there is no branch to push it to. */
  offer: z.string().optional(),
});
export type Heard = z.infer<typeof Heard>;
