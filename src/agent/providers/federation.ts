import { readFile } from "node:fs/promises";
import type { ClientOptions } from "@anthropic-ai/sdk";
import { Problem } from "../../domain/errors/problem.ts";
import type { HostEnv } from "../../workspace/sandbox/environment.ts";
import { type Credentials, signIn, tidy, workspaceOf } from "./provider.ts";

const AUDIENCE = "https://api.anthropic.com";
const SIGN_IN_MS = 30_000;
const PERMISSION_FIX =
  "Add id-token: write to the permissions of the step workflow's job. Outside GitHub Actions, set ANTHROPIC_IDENTITY_TOKEN_FILE.";
export const FEDERATION_FIX =
  "Check in the Claude Console that the federation rule matches this repository and its default branch, and that the ANTHROPIC_ ids name that rule.";

export function usesFederation(env: HostEnv): boolean {
  return tidy(env.ANTHROPIC_FEDERATION_RULE_ID) !== "";
}

/** Trades an identity token for an access token. The client asks again when that is about to expire. */
export function federation(given: Credentials, baseURL: string): ClientOptions["credentials"] {
  const { env, secrets } = given;
  const organizationId = tidy(env.ANTHROPIC_ORGANIZATION_ID);
  if (!organizationId) {
    const message = "ANTHROPIC_FEDERATION_RULE_ID is set, but ANTHROPIC_ORGANIZATION_ID is not.";
    throw new Problem("key", message, "Set it to the organisation's id, which the Claude Console shows.");
  }
  const identify = identitySource(env);
  const options = {
    async identityTokenProvider() {
      const token = await signIn(PERMISSION_FIX, identify);
      secrets.add(token);
      return token;
    },
    federationRuleId: tidy(env.ANTHROPIC_FEDERATION_RULE_ID),
    organizationId,
    serviceAccountId: tidy(env.ANTHROPIC_SERVICE_ACCOUNT_ID),
    workspaceId: workspaceOf(given),
    baseURL,
    fetch: (url: string | URL | Request, init?: RequestInit) =>
      fetch(url, { ...init, signal: AbortSignal.timeout(SIGN_IN_MS) }),
  };
  return async () => {
    const { oidcFederationProvider } = await import("@anthropic-ai/sdk/lib/credentials/oidc-federation");
    const access = await signIn(FEDERATION_FIX, oidcFederationProvider(options));
    secrets.add(access.token);
    return access;
  };
}

/** An identity token lasts minutes, so each exchange takes a new one. */
function identitySource(env: HostEnv): () => Promise<string> {
  const { ANTHROPIC_IDENTITY_TOKEN_FILE: file, ACTIONS_ID_TOKEN_REQUEST_URL: issuer } = env;
  if (file) return async () => tidy(await readFile(file, "utf8"));
  if (!issuer) throw new Problem("key", "There is no identity token to sign in to Anthropic with.", PERMISSION_FIX);
  return async () => {
    const url = new URL(issuer);
    url.searchParams.set("audience", AUDIENCE);
    const headers = { authorization: `Bearer ${env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(SIGN_IN_MS) });
    const { ok, status } = response;
    if (!ok) throw Object.assign(new Error(`GitHub gave no identity token (status ${status})`), { status });
    return ((await response.json()) as { value: string }).value;
  };
}
