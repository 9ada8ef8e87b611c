import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../tool.ts";

const MOST = 20;

/** A tool whose call may carry more calls, which saves a turn for each. They run in order, and none stops the next. */
export function defineRepeatable<S extends z.ZodObject<{ path: z.ZodString }>>(tool: {
  name: string;
  description: string;
  input: S;
  run(input: z.infer<S>): Promise<string>;
}): Tool {
  const more = z.array(tool.input).max(MOST).optional().describe("More of the same, done in order");
  return defineTool({
    ...tool,
    input: tool.input.extend({ more }),
    async run(input) {
      const { more: others = [], ...first } = input as { more?: z.infer<S>[] };
      const calls = [first as z.infer<S>, ...others];
      if (others.length === 0) return tool.run(first as z.infer<S>);
      const results: string[] = [];
      const failed: number[] = [];
      for (const [index, call] of calls.entries()) {
        const result = await tool.run(call).catch((error) => {
          if (!(error instanceof ToolError)) throw error;
          failed.push(index + 1);
          return `FAILED: ${error.message}`;
        });
        results.push(`[${index + 1}] ${call.path}\n${result}`);
      }
      if (failed.length === 0) return results.join("\n");
      const rest = failed.length < calls.length ? " The others are done: do not repeat them." : "";
      throw new ToolError([`Of ${calls.length}, these failed: ${failed.join(", ")}.${rest}`, ...results].join("\n"));
    },
  });
}
