import { createHash } from "node:crypto";
import { Ajv2020 } from "ajv/dist/2020.js";
import { z } from "zod";

/** About 6,000 tokens, which every request of the conversation carries. */
const SERVER_CHARS = 24_000;
const DESCRIPTION_CHARS = 1_000;
const API_NAME = /^[\w-]{1,64}$/;
const API_KEY = /^[\w.-]{1,64}$/;

const Listed = z.object({ name: z.string().min(1), description: z.string().nullish(), inputSchema: z.unknown() });
const ObjectSchema = z.looseObject({ type: z.literal("object").default("object") });

export interface Definition {
  /** The server's name for it. */
  listedAs: string;
  name: string;
  description: string;
  input: Record<string, unknown>;
}

/**
 * A server's tools in the form that the Messages API takes, which refuses a whole request for one that it dislikes.
 * `leftOut` says which are missing, and why.
 */
export function definitionsOf(
  server: string,
  listed: unknown[],
  only?: string[],
): { definitions: Definition[]; leftOut: string[] } {
  const tools = new Map(listed.flatMap((tool) => Listed.safeParse(tool).data ?? []).map((tool) => [tool.name, tool]));
  const ajv = new Ajv2020();
  const definitions: Definition[] = [];
  const leftOut: string[] = [];
  let room = SERVER_CHARS;
  for (const listedAs of new Set(only ?? tools.keys())) {
    const tool = tools.get(listedAs);
    const schema: Definition["input"] = ObjectSchema.safeParse(tool?.inputSchema).data ?? {};
    const { $schema: _, anyOf, oneOf, allOf, ...input } = schema;
    // The API takes none of these at the top of a schema. The server still enforces them.
    const rules =
      anyOf || oneOf || allOf ? `\nThe input must also fit: ${JSON.stringify({ anyOf, oneOf, allOf })}` : "";
    const description = `From the MCP server ${server}. ${tool?.description?.slice(0, DESCRIPTION_CHARS) ?? ""}${rules}`;
    const definition = { listedAs, name: apiName(server, listedAs), description: description.trim(), input };
    const size = JSON.stringify(definition).length;
    const fault =
      (!tool && "the server has no such tool") ||
      (size > room && "there is no room for it") ||
      (!("type" in input && ajv.validateSchema(input) && hasPlainKeys(input)) &&
        "the model's API would refuse its schema");
    if (fault) leftOut.push(`${listedAs.slice(0, 64)} (${fault})`);
    else definitions.push(definition);
    room -= fault ? 0 : size;
  }
  return { definitions, leftOut };
}

function apiName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  if (API_NAME.test(name)) return name;
  return `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${createHash("sha256").update(tool).digest("hex").slice(0, 8)}`;
}

function hasPlainKeys(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return true;
  const { properties = {}, ...rest } = schema as { properties?: unknown };
  const fields = Object.entries(Object(properties));
  return (
    fields.every(([key, field]) => API_KEY.test(key) && hasPlainKeys(field)) && Object.values(rest).every(hasPlainKeys)
  );
}
