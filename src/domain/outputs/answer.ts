import { z } from "zod";
import { Location } from "./plan.ts";

/** Lines of a file, from `line` to `lastLine`, in which code has found what was quoted from them. */
export const Citation = Location.extend({ lastLine: z.number() });
export type Citation = z.infer<typeof Citation>;

export const AnswerOutput = z.object({
  kind: z.literal("answer"),
  statements: z.array(z.object({ text: z.string(), citations: z.array(Citation) })),
  /** How many statements were left out, because a citation of theirs did not hold. */
  dropped: z.number(),
});
export type AnswerOutput = z.infer<typeof AnswerOutput>;

export function rangeOf({ file, line, lastLine }: Citation): string {
  return `${file}:${line}${lastLine > line ? `-${lastLine}` : ""}`;
}
