import { z } from "zod";
import { ALL_EXPERTS, BLIND_EXPERT, Need } from "../../domain/mcp.ts";

const MAX_SERVERS = 10;
/** All of it must fit in the comment that asks for consent. */
const MAX_CHARS = 15_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

const Line = z.string().trim().min(1).max(1_000);

/** The address is shown to people and kept in the log, and headers travel to it. */
function isSafeAddress(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return false;
  return url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.includes(url.hostname));
}

const McpServer = z
  .strictObject({
    command: Line.optional().describe("The shell command of a stdio server, which runs in the sandbox."),
    url: Line.refine(isSafeAddress, "an https address with no password in it, or http on localhost")
      .optional()
      .describe("The address of a streamable HTTP server."),
    network: z.boolean().default(false).describe("Whether the command may use the network."),
    mounts: z
      .array(Line.startsWith("/", "an absolute path"))
      .max(10)
      .default([])
      .describe("Absolute paths that the command may read."),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/), z.string())
      .default({})
      .describe("Variables for the command, whose values may name a secret."),
    headers: z
      .record(z.string().regex(/^[\w-]+$/), z.string())
      .default({})
      .describe("Headers for the address, whose values may name a secret."),
    tools: z.array(Line).min(1).max(50).optional().describe("The only tools of the server that experts get."),
    seconds: z.number().positive().max(600).default(60).describe("The longest that its start or one call may take."),
    experts: z
      .record(z.string(), Need)
      .default({ [ALL_EXPERTS]: "optional" })
      .describe("Whether it is required, recommended or optional, for each expert that gets it or for all."),
  })
  .superRefine((server, context) => {
    const refuse = (path: string[], input: unknown, message: string): void =>
      context.addIssue({ code: "custom", path, input, message });
    const { command, url, network, experts } = server;
    if (!command && !url) refuse(["command"], null, "a command, unless url is given");
    if (command && url) refuse(["url"], url, "left out where there is a command");
    for (const key of url ? (["env", "mounts"] as const) : (["headers"] as const))
      if (Object.keys(server[key]).length > 0)
        refuse([key], Object.keys(server[key]), `left out where there is ${url ? "a" : "no"} url`);
    for (const [name, need] of url || network ? Object.entries(experts) : [])
      if (expertName(name) === BLIND_EXPERT)
        refuse(["experts", name], need, "left out: over the network, QA could see the developer's tests");
  });
export type McpServer = z.infer<typeof McpServer>;

export const McpServers = z
  .record(z.string().regex(/^(?=.{1,24}$)[A-Za-z\d]+(?:[_-][A-Za-z\d]+)*$/), McpServer)
  .refine((servers) => Object.keys(servers).length <= MAX_SERVERS, `${MAX_SERVERS} servers at most`)
  .refine((servers) => JSON.stringify(servers).length <= MAX_CHARS, `${MAX_CHARS} characters at most`);

export function expertName(typed: string): string {
  return typed.normalize("NFKC").trim().toLowerCase().replace(/[ _]/g, "-");
}
