import { z } from "zod";

/** What an attempt has spent so far, kept outside the log in case its job dies. */
export const Tally = z.object({
  dollars: z.number().min(0),
  /** The most that a call under way can add. */
  inFlight: z.number().min(0),
});
export type Tally = z.infer<typeof Tally>;

export const NOTHING_SPENT: Tally = { dollars: 0, inFlight: 0 };
