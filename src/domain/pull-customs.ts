import { z } from "zod";
import { Unread } from "./outputs/history.ts";

export const PullTemplate = z.object({ path: z.string(), text: z.string() });
export type PullTemplate = z.infer<typeof PullTemplate>;

/** What a run's pull request is given, as things stood when the run began. */
export const PullCustoms = z.object({
  /** More than one if they are a folder's, and the kind of change is to choose. */
  templates: z.array(PullTemplate),
  unread: z.array(Unread),
  labels: z.array(z.string()),
  milestone: z.number().optional(),
  reviewer: z.string().optional(),
});
export type PullCustoms = z.infer<typeof PullCustoms>;
