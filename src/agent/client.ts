import { Problem } from "../domain/errors/problem.ts";
import { scalePrice } from "../settings/prices.ts";
import type { HostEnv } from "../workspace/sandbox/environment.ts";
import { Secrets } from "../workspace/secrets.ts";
import type { ModelChoice } from "./models.ts";
import { anthropic } from "./providers/anthropic.ts";
import { bedrock } from "./providers/bedrock.ts";
import { foundry } from "./providers/foundry.ts";
import { type Advice, type Credentials, type Messages, type Platform, tidy } from "./providers/platform.ts";
import { vertex } from "./providers/vertex.ts";

const PLATFORMS = new Map<string, Platform>(Object.entries({ anthropic, bedrock, vertex, foundry }));
/** A gateway's own credential, among the headers that every platform's SDK adds. */
const SECRET_HEADER = /^[^:\n]*(?:auth|key|token|secret)[^:\n]*: *(?:(?:Bearer|Basic) +)?(.+)/gim;

export interface ModelAccess extends Partial<Credentials> {
  /** Anthropic itself, if blank. */
  platform?: string;
  /** The first wait after a failed call. Later waits are multiples of it. */
  retryDelayMs?: number;
}

export interface Model {
  /** Loads the platform's SDK, the first time. */
  messages(): Promise<Messages>;
  readonly advice: Advice;
  readonly retryDelayMs: number;
  /** The model as this platform names and prices it. */
  offer(choice: ModelChoice): ModelChoice;
  /** Takes the credentials out of text that came from the other side. */
  redact(text: string): string;
}

function platformOf(name: string | undefined): Platform | undefined {
  return PLATFORMS.get(tidy(name).toLowerCase() || "anthropic");
}

/** The variables that hold a platform's credentials, or can fetch them. */
export function credentialVariables(platform: string | undefined): string[] {
  return ["ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", ...(platformOf(platform)?.variables ?? [])];
}

/** Makes the platform's credentials known to `secrets`, now and whenever a sign-in yields more. */
export function guardedAccess(access: ModelAccess & { env: HostEnv }, secrets: Secrets): ModelAccess {
  const { platform, env } = access;
  const inFiles = platformOf(platform)?.secretsInFiles?.(env) ?? [];
  const inHeaders = [...(env.ANTHROPIC_CUSTOM_HEADERS ?? "").matchAll(SECRET_HEADER)].map(([, value]) => value);
  secrets.add(...credentialVariables(platform).map((name) => tidy(env[name])), ...inFiles, ...inHeaders);
  return { ...access, secrets };
}

/** Throws a Problem if the credentials are missing or malformed. It sends no request. */
export function connect(access: ModelAccess): Model {
  const { apiKey, workspaceId, baseUrl, env = {}, secrets = new Secrets([]), retryDelayMs = 2000 } = access;
  const platform = platformOf(access.platform);
  if (!platform) {
    const fix = `Set the action's input model-platform, or DEV_GENIUS_MODEL_PLATFORM for dg, to one of ${[...PLATFORMS.keys()].join(", ")}.`;
    throw new Problem("settings", `There is no model platform named ${access.platform}.`, fix);
  }
  const { load, advice, idOf, premium = 1 } = platform.open({ apiKey, workspaceId, baseUrl, env, secrets });
  let loaded: Promise<Messages> | undefined;
  return {
    messages: () => (loaded ??= load()),
    advice,
    retryDelayMs,
    offer: (choice) => ({ ...choice, id: idOf?.(choice.id) ?? choice.id, price: scalePrice(choice.price, premium) }),
    redact: (text) => secrets.redact(text),
  };
}
