import { PassThrough } from "node:stream";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type CallToolResult, CallToolResultSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import manifest from "../../../package.json" with { type: "json" };
import type { Pipes, ShellResult } from "../../workspace/sandbox/shell.ts";

const MAX_MESSAGE_BYTES = 4_000_000;
const MAX_LISTED = 500;
const FAREWELL_SECONDS = 2;

/** The SDK's own schema refuses the whole list for one odd tool. */
const Page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export type Endpoint =
  | { url: string; headers: Record<string, string> }
  /** Runs the server until it exits or the signal ends it. */
  | { run(pipes: Pipes, signal: AbortSignal): Promise<ShellResult> };

/** Why a server is of no more use. The message completes "The server ...". */
export class ServerFailure extends Error {
  constructor(
    message: string,
    readonly output?: string,
  ) {
    super(message);
  }
}

/** A session with one server. The client declares no capability, so a server can ask it for nothing. */
export class Connection {
  private readonly client = new Client({ name: "dev-genius", version: manifest.version });
  private readonly over = new AbortController();
  private readonly failure = new Promise<never>((_, reject) =>
    this.over.signal.addEventListener("abort", () => reject(this.over.signal.reason)),
  );
  private readonly transport: Transport;
  private running?: Promise<unknown>;

  constructor(
    endpoint: Endpoint,
    private readonly seconds: number,
    signal: AbortSignal,
  ) {
    this.failure.catch(() => null);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => this.fail("was interrupted"), { signal: this.over.signal });
    this.transport =
      "url" in endpoint
        ? new StreamableHTTPClientTransport(new URL(endpoint.url), {
            requestInit: { headers: endpoint.headers },
            fetch: (url, init) => this.fetchBounded(url, init),
          })
        : this.overPipes(endpoint);
  }

  get ended(): boolean {
    return this.over.signal.aborted;
  }

  /** Greets the server and lists its tools, as it describes them. */
  open(): Promise<unknown[]> {
    return this.inTime("start and list its tools", async (options) => {
      await this.client.connect(this.transport, options);
      const tools: unknown[] = [];
      let cursor: string | undefined;
      do {
        const page = await this.client.request({ method: "tools/list", params: { cursor } }, Page, options);
        tools.push(...page.tools.slice(0, MAX_LISTED));
        cursor = page.nextCursor || undefined;
      } while (cursor && tools.length < MAX_LISTED);
      return tools;
    });
  }

  call(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
    const request = { method: "tools/call", params: { name, arguments: input } };
    return this.inTime("answer", (options) => this.client.request(request, CallToolResultSchema, options));
  }

  async close(): Promise<void> {
    const { transport } = this;
    if (transport instanceof StreamableHTTPClientTransport)
      await this.inTime("end the session", () => transport.terminateSession(), FAREWELL_SECONDS).catch(() => null);
    this.fail("has been closed");
    await this.client.close();
    await this.running;
  }

  /** A server that misses one deadline is ended, so it costs a conversation one time-out at most. */
  private async inTime<T>(
    what: string,
    work: (options: { timeout: number }) => Promise<T>,
    seconds = this.seconds,
  ): Promise<T> {
    this.over.signal.throwIfAborted();
    const timer = setTimeout(() => this.fail(`did not ${what} within ${seconds} seconds`), seconds * 1000);
    try {
      // The SDK times single requests only, and must not be the first to give up.
      return await Promise.race([this.failure, work({ timeout: seconds * 2000 })]);
    } catch (error) {
      this.over.signal.throwIfAborted();
      const { message, cause } = error as Error;
      const said = cause instanceof Error ? `${message}: ${cause.message}` : message;
      throw new ServerFailure(error instanceof McpError ? "answered with an error" : `failed to ${what}`, said);
    } finally {
      clearTimeout(timer);
    }
  }

  private fail(why: string, output?: string): void {
    this.over.abort(new ServerFailure(why, output));
  }

  /** The SDK's client transport would start the process itself, outside the sandbox. Its other one takes any two streams. */
  private overPipes(endpoint: Exclude<Endpoint, { url: string }>): Transport {
    const pipes = { input: new PassThrough(), output: new PassThrough() };
    this.running = endpoint.run(pipes, this.over.signal).then(
      ({ exitCode, output }) => this.fail(`ended with exit code ${exitCode}`, output),
      (error) => this.fail("could not be run", error.message),
    );
    const transport = new StdioServerTransport(pipes.output, pipes.input, { maxBufferSize: MAX_MESSAGE_BYTES });
    // It closes itself only when a line outgrows its buffer.
    transport.onclose = () => this.fail(`sent more than ${MAX_MESSAGE_BYTES} bytes at once`);
    return transport;
  }

  private async fetchBounded(url: string | URL, init?: RequestInit): Promise<Response> {
    const response = await fetch(url, { ...init, signal: this.over.signal });
    let size = 0;
    const counted = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, stream) => {
        size += chunk.length;
        if (size > MAX_MESSAGE_BYTES) this.fail(`sent more than ${MAX_MESSAGE_BYTES} bytes at once`);
        else stream.enqueue(chunk);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counted), response) : response;
  }
}
