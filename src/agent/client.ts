import { Problem } from "../domain/errors/problem.ts";
import { ProviderName } from "../settings/experts.ts";
import { scalePrice } from "../settings/prices.ts";
import type { HostEnv } from "../workspace/sandbox/environment.ts";
import { Secrets } from "../workspace/secrets.ts";
import type { ModelChoice } from "./budget.ts";
import { PROVIDERS } from "./providers/index.ts";
import { KEYS } from "./providers/keys.ts";
import { type Advice, type Provider, tidy } from "./providers/provider.ts";
import type { Wire } from "./providers/wires/wire.ts";

/** The SDKs add these headers to every request. */
const HEADERS = ["ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"];
/** A gateway's own credential among them. */
const SECRET_HEADER = /^[^:\n]*(?:auth|key|token|secret)[^:\n]*: *(?:(?:Bearer|Basic) +)?(.+)/gim;

export interface ModelAccess {
  /** The provider of a tier for which the settings say nothing. If blank, the first whose credentials are set. */
  platform?: string;
  env: HostEnv;
  secrets?: Secrets;
  /** The first wait after a failed call. Later waits are multiples of it. */
  retryDelayMs?: number;
}

export interface Model {
  /** Loads the provider's SDK, the first time. */
  wire(): Promise<Wire>;
  readonly advice: Advice;
  readonly retryDelayMs: number;
  /** The model as this provider names and prices it. */
  offer(choice: ModelChoice): ModelChoice;
  /** Takes the credentials out of text that came from the other side. */
  redact(text: string): string;
}

function named(name: string | undefined): Provider | undefined {
  const known = ProviderName.safeParse(tidy(name).toLowerCase()).data;
  return known && PROVIDERS[known];
}

export function defaultProvider({ platform, env }: ModelAccess): Provider {
  if (!tidy(platform)) return Object.values(PROVIDERS).find(({ isSet }) => isSet?.(env)) ?? PROVIDERS.anthropic;
  const provider = named(platform);
  if (provider) return provider;
  const fix = `Set the action's input model-platform, or DEV_GENIUS_MODEL_PLATFORM for dg, to one of ${ProviderName.options.join(", ")}.`;
  throw new Problem("settings", `There is no model platform named ${platform}.`, fix);
}

/** The variables that hold credentials, or can fetch them: the makers' own, and those of these providers. */
export function credentialVariables(...names: (string | undefined)[]): string[] {
  return [
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    ...KEYS,
    ...HEADERS,
    ...names.flatMap((name) => named(name)?.variables ?? []),
  ];
}

function guard(provider: Provider | undefined, env: HostEnv, secrets: Secrets): void {
  const inVariables = [...credentialVariables(), ...(provider?.variables ?? [])].map((name) => tidy(env[name]));
  const inHeaders = HEADERS.flatMap((name) => [...(env[name] ?? "").matchAll(SECRET_HEADER)].map(([, value]) => value));
  secrets.add(...inVariables, ...inHeaders, ...(provider?.secretsInFiles?.(env) ?? []));
}

/** Makes the credentials known to `secrets`: now, and whenever a connection or a sign-in yields more. */
export function guardedAccess(access: ModelAccess, secrets: Secrets): ModelAccess {
  guard(named(access.platform), access.env, secrets);
  return { ...access, secrets };
}

/** Throws a Problem if the credentials are missing or malformed. It sends no request. */
export function connect(access: ModelAccess, provider = defaultProvider(access)): Model {
  const { env, secrets = new Secrets([]), retryDelayMs = 2000 } = access;
  guard(provider, env, secrets);
  const { load, advice, idOf, premium = 1 } = provider.open({ env, secrets });
  let loaded: Promise<Wire> | undefined;
  return {
    wire: () => (loaded ??= load()),
    advice,
    retryDelayMs,
    offer: (choice) => ({ ...choice, id: idOf?.(choice.id) ?? choice.id, price: scalePrice(choice.price, premium) }),
    redact: (text) => secrets.redact(text),
  };
}
