import { z } from "zod";
import type { Image } from "../domain/image.ts";

/** A failure that the model can mend. It goes back as an error result; any other throw ends the loop. */
export class ToolError extends Error {}

/** A call that names no tool or does not fit the tool's schema. */
export class InvalidCall extends ToolError {}

/** A `submit` in the same turn does not go ahead of news that `isBad`. */
export type Output = string | { text: string; images?: Image[]; isBad?: boolean };

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema for a tool that is not ours. */
  input: z.ZodObject | Record<string, unknown>;
  /** It builds on the calls before it in a turn, and those after it build on it. */
  isMilestone?: boolean;
  run(input: unknown): Promise<Output>;
}

export function defineTool<S extends z.ZodObject>(tool: {
  name: string;
  description: string;
  input: S;
  isMilestone?: boolean;
  run(input: z.infer<S>): Promise<Output>;
}): Tool {
  return { ...tool, run: async (input) => tool.run(parseInput(tool.input, input)) };
}

const ISSUES_SHOWN = 20;

export function parseInput<S extends z.ZodType>(schema: S, input: unknown): z.infer<S> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const issues = z.prettifyError({ issues: parsed.error.issues.slice(0, ISSUES_SHOWN) });
  throw new InvalidCall(`The input does not fit the schema. Correct it and call again.\n${issues}`);
}

/** What the model must write, so a field with a default is optional. Keywords that tell it nothing are left out. */
export function inputSchema(schema: z.ZodType | Tool["input"]): Record<string, unknown> {
  if (!(schema instanceof z.ZodType)) return schema;
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema }) => {
      // The input is still checked against these.
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      if ((jsonSchema.maxLength ?? 0) >= 1000) delete jsonSchema.maxLength;
      if (["[]", "false", '""'].includes(JSON.stringify(jsonSchema.default))) delete jsonSchema.default;
      if (jsonSchema.minimum === 0 || jsonSchema.minimum === 1) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return json;
}
