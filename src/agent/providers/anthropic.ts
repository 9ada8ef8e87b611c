import { Problem } from "../../domain/errors/problem.ts";
import { FEDERATION_FIX, federation, usesFederation } from "./federation.ts";
import {
  type Advice,
  baseUrlOf,
  CLAUDE,
  CLIENT_OPTIONS,
  headerValue,
  overMessages,
  type Provider,
  tidy,
  workspaceOf,
} from "./provider.ts";

const KEY_FIX =
  "Create a key in the Claude Console and set it as ANTHROPIC_API_KEY: a repository secret for the Action, an environment variable for dg.";

const BY_KEY: Advice = {
  name: "Anthropic",
  identity: "API key",
  rejected: KEY_FIX,
  forbidden: "Use a key whose workspace may use that model",
  unknownModel: "Check the model's id and any base URL",
  console: "the Claude Console",
  workspace:
    "Set ANTHROPIC_WORKSPACE_ID to the id (wrkspc_…) of a workspace that the key may use, which the Claude Console shows: a repository variable for the Action and the App, an environment variable for dg. A key that belongs to a workspace needs none.",
};

const BY_FEDERATION: Advice = {
  ...BY_KEY,
  identity: "service account",
  rejected: FEDERATION_FIX,
  forbidden: "Point the federation rule at a workspace that may use that model",
};

export const anthropic: Provider = {
  maker: CLAUDE,
  key: "ANTHROPIC_API_KEY",
  isSet: (env) => tidy(env.ANTHROPIC_API_KEY) !== "" || usesFederation(env),
  open(given) {
    const apiKey = headerValue(given.env.ANTHROPIC_API_KEY, "The Anthropic API key", KEY_FIX);
    if (!apiKey && !usesFederation(given.env))
      throw new Problem("key", "No Anthropic API key is set.", `${KEY_FIX} For OpenAI's models, set OPENAI_API_KEY.`);
    const baseURL = baseUrlOf(given.env.ANTHROPIC_BASE_URL, "The model's base URL") ?? "https://api.anthropic.com";
    const workspace = workspaceOf(given);
    const defaultHeaders = workspace ? { "anthropic-workspace-id": workspace } : {};
    const auth = apiKey ? { apiKey, defaultHeaders } : { credentials: federation(given, baseURL) };
    return {
      advice: apiKey ? BY_KEY : BY_FEDERATION,
      async load() {
        const { Anthropic } = await import("@anthropic-ai/sdk");
        return overMessages(new Anthropic({ ...CLIENT_OPTIONS, ...auth, baseURL }));
      },
    };
  },
};
