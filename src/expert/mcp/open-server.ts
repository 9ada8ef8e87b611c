import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { Connection, type Endpoint, ServerFailure } from "../../agent/mcp/connection.ts";
import { definitionsOf } from "../../agent/mcp/definitions.ts";
import { parseInput, type Tool, ToolError } from "../../agent/tool.ts";
import type { ShownServer } from "../../domain/mcp.ts";
import type { McpServer } from "../../settings/mcp/schema.ts";
import { SERVER_FOLDER, shownServers, withSecrets } from "../../settings/mcp/servers.ts";
import { clean } from "../../text/escape.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { filesUnder, writeTeamFiles } from "../../workspace/git/team-files.ts";
import { writeBrief } from "../brief/brief.ts";
import type { StepContext } from "../step.ts";

const OUTPUT_CHARS = 12_000;
/** The session ends the process long before. */
const LIFETIME_SECONDS = 86_400;
const Arguments = z.record(z.string(), z.unknown());

export interface OpenServer {
  tools: Tool[];
  /** What went wrong, at its start or since, in words that are not the server's. */
  failure?: { message: string; output?: string };
  close(): Promise<void>;
}

/** Starts one server for one conversation. A server that fails gives no tools. */
export async function openServer(context: StepContext, shown: ShownServer): Promise<OpenServer> {
  const { settings, teamFiles, secrets, report } = context;
  // Secrets go before the cut, which could leave half of one.
  const safe = (text: string): string => secrets.redact(clean(text));
  const quoted = (text: string): string =>
    writeBrief([["untrusted_server_output", cutAtLine(safe(text), OUTPUT_CHARS)]]);
  let connection: Connection | undefined;
  const close = async (): Promise<void> => connection?.close();
  const server: OpenServer = { tools: [], close };
  const call = async (name: string, input: unknown): Promise<string> => {
    const result = await (connection as Connection).call(name, parseInput(Arguments, input)).catch((error) => {
      if (connection?.ended) server.failure = { message: error.message };
      const advice = connection?.ended ? " Go on without it." : "";
      throw new ToolError(`The server ${error.message}.${advice}\n${quoted(error.output ?? "")}`.trim());
    });
    if (result.isError) throw new ToolError(`The tool failed.\n${quoted(textOf(result))}`);
    return quoted(textOf(result));
  };

  try {
    const config = settings.mcp[shown.name];
    if (
      !config ||
      !shownServers(settings, teamFiles).some(({ name, hash }) => name === shown.name && hash === shown.hash)
    )
      throw new ServerFailure("has changed since consent was given");
    connection = new Connection(await endpointOf(context, config), config.seconds, context.signal);
    const listed = JSON.stringify(await connection.open(), (_, part) => (typeof part === "string" ? safe(part) : part));
    const { definitions, leftOut } = definitionsOf(shown.name, JSON.parse(listed), config.tools);
    const omitted = leftOut.slice(0, 20).join(", ");
    if (definitions.length === 0) throw new ServerFailure("has no tool that can be used", omitted);
    if (omitted) report({ kind: "note", text: `Left out of the MCP server ${shown.name}: ${omitted}` });
    server.tools = definitions.map(({ listedAs, ...tool }) => ({ ...tool, run: (input) => call(listedAs, input) }));
  } catch (error) {
    await close();
    const { message, output } = error instanceof ServerFailure ? error : new ServerFailure("failed", `${error}`);
    server.failure = { message, output: safe(output ?? "").slice(-2_000) || undefined };
  }
  return server;
}

async function endpointOf(
  context: StepContext,
  { command, url, network, mounts, ...config }: McpServer,
): Promise<Endpoint> {
  const secret = (variable: string): string => {
    const value = context.hostEnv[variable]?.trim();
    if (!value) throw new ServerFailure(`needs the secret ${variable}, which is not set`);
    if (!context.secrets.share(value))
      throw new ServerFailure(`may not have ${variable}, which holds one of the job's own tokens`);
    return value;
  };
  if (url) return { url, headers: withSecrets(config.headers, secret) };
  const env = withSecrets(config.env, secret);
  // Its folder and its HOME are new and its own, so nothing that an expert wrote can run in it or be read through it.
  const folder = await mkdtemp(join(context.scratch, "server-"));
  const [root, home] = [join(folder, "root"), join(folder, "home")];
  await writeTeamFiles(filesUnder(context.teamFiles, SERVER_FOLDER), root);
  return {
    async run(pipes, signal) {
      const shell = await context.openShell({ home, env: {}, ports: [], mounts, signal });
      return shell.run(`${command}`, { root, network, env, pipes, seconds: LIFETIME_SECONDS });
    },
  };
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type} left out]`;
  });
  return parts.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
}
