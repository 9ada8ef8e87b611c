import { isNetworkFailure } from "../../domain/errors/network.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { Tier } from "../../settings/experts.ts";
import type { HostEnv } from "../../workspace/sandbox/environment.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import type { Messages } from "./wires/messages.ts";
import type { Wire } from "./wires/wire.ts";

/** What a provider signs in with. It reads nothing else, so no SDK looks for credentials by itself. */
export interface Credentials {
  env: HostEnv;
  /** Learns each token that a sign-in yields. */
  secrets: Secrets;
}

/** Who makes a family of models. */
export interface Maker {
  ids: RegExp;
  /** The default for each tier. */
  models: Record<Tier, string>;
}

export const CLAUDE: Maker = {
  ids: /^claude-/,
  models: { cheap: "claude-haiku-5-5", standard: "claude-sonnet-5-6", capable: "claude-opus-5-6" },
};

/** One place that serves models. */
export interface Provider {
  maker: Maker;
  /** Which of `KEYS` it signs in with. */
  key?: string;
  /** The other variables that hold its credentials. */
  variables?: string[];
  /** Whether its credentials are there. A provider without this is used only where it is named. */
  isSet?(env: HostEnv): boolean;
  /** The secrets in its credential files. */
  secretsInFiles?(env: HostEnv): string[];
  /** Throws a Problem if something is missing. It asks no server and loads no SDK. */
  open(credentials: Credentials): Endpoint;
}

interface Endpoint {
  load(): Promise<Wire>;
  advice: Advice;
  /** The provider's name for a model, where that is not its maker's. */
  idOf?(id: string): string;
  /** What it charges, as a multiple of the list price. */
  premium?: number;
}

/** How to speak of a provider's failures, and the fix for each. */
export interface Advice {
  name: string;
  /** What signs in, as the subject of a sentence: "API key". */
  identity: string;
  rejected: string;
  forbidden: string;
  unknownModel: string;
  /** Where its limits and billing are managed. */
  console: string;
  /** How to allow the data retention that a model needs, where no switch in the console does. */
  retention?: string;
  /** How to name the workspace, where a request may have to. */
  workspace?: string;
  /** What else to try when a request is refused for no known reason. */
  refused?: string;
  /** Messages that the platform sends under another status than Anthropic does, with Anthropic's. */
  statuses?: [RegExp, number][];
}

/** The SDK's own retries obey retry-after without a cap and skip a stream that has begun, so `call.ts` retries. */
export const CLIENT_OPTIONS = { maxRetries: 0, logLevel: "off", openTelemetry: false } as const;

export async function overMessages({ messages }: { messages: Messages }): Promise<Wire> {
  return (await import("./wires/messages.ts")).messagesWire(messages);
}

/** A pasted value brings line breaks and invisible marks with it. */
export function tidy(value: string | undefined): string {
  return (value ?? "").normalize("NFKC").replace(/[\s\p{Cf}]/gu, "");
}

export function workspaceOf({ env }: Credentials): string {
  const fix = "Copy the workspace's id from the Claude Console.";
  return headerValue(env.ANTHROPIC_WORKSPACE_ID, "ANTHROPIC_WORKSPACE_ID", fix);
}

/** A value that goes into a header. Left to fetch, a bad one would fail with the whole header in the message. */
export function headerValue(value: string | undefined, name: string, fix: string): string {
  const tidied = tidy(value);
  if (/[^!-~]/.test(tidied)) throw new Problem("key", `${name} holds a character no key has.`, fix);
  if (tidied.startsWith("sk-ant-oat")) {
    const message = `${name} is the token of a Claude subscription, which other products may not use.`;
    throw new Problem("key", message, `An API key is billed by use, apart from any subscription. ${fix}`);
  }
  return tidied;
}

export function baseUrlOf(value: string | undefined, name: string): string | undefined {
  const url = tidy(value).replace(/\/+$/, "");
  if (url && !(/^https?:\/\//i.test(url) && URL.canParse(url))) {
    throw new Problem("settings", `${name} is not a URL.`, "Give one that starts with https://, or none.");
  }
  // Left to fetch, it would be refused with the whole URL in the message.
  if (URL.parse(url)?.username || URL.parse(url)?.password) {
    const fix =
      "Take it out, and send it as an Authorization header in ANTHROPIC_CUSTOM_HEADERS or OPENAI_CUSTOM_HEADERS.";
    throw new Problem("settings", `${name} holds a user name or a password.`, fix);
  }
  return url || undefined;
}

/** A variable that becomes part of the host's name, and so says where the credentials go. */
export function hostLabel(env: HostEnv, name: string, example: string): string {
  const label = tidy(env[name]).toLowerCase();
  if (/^[a-z0-9-]*$/.test(label)) return label;
  throw new Problem("settings", `${name} is not a plain name.`, `Give one such as ${example}.`);
}

/** No token could be had, so no request was sent. */
export class SignInError extends Error {
  readonly transient: boolean;

  constructor(
    readonly fix: string,
    cause: unknown,
  ) {
    const { message, status, statusCode, code } = cause as Error & Record<string, unknown>;
    super(message);
    const answered = Number(status ?? statusCode);
    // Some libraries keep only the words of the error beneath.
    const soundsDown = /fetch failed|ECONN|ETIMEDOUT|EAI_AGAIN|timeout/i.test(`${code} ${message}`);
    const unreachable = isNetworkFailure(cause) || (soundsDown && !(cause instanceof TypeError));
    this.transient = answered ? answered >= 500 || answered === 429 : unreachable;
  }
}

export async function signIn<T>(fix: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof SignInError ? error : new SignInError(fix, error);
  }
}
