import { Problem } from "../../domain/errors/problem.ts";
import {
  type Advice,
  baseUrlOf,
  CLAUDE,
  CLIENT_OPTIONS,
  headerValue,
  hostLabel,
  overMessages,
  type Provider,
} from "./provider.ts";

const VARIABLES = ["ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN"];
const FIX =
  "Set ANTHROPIC_FOUNDRY_API_KEY to a key of that Foundry resource, or ANTHROPIC_FOUNDRY_AUTH_TOKEN to a fresh Microsoft Entra token.";

const ADVICE: Advice = {
  name: "Microsoft Foundry",
  identity: "Azure identity",
  rejected: FIX,
  forbidden: "Give it the Cognitive Services User role on the resource and check the resource's network rules",
  unknownModel: "Deploy the model in the Foundry resource under exactly that name",
  console: "the Foundry portal",
};

export const foundry: Provider = {
  maker: CLAUDE,
  variables: VARIABLES,
  open({ env }) {
    const [apiKey = "", token = ""] = VARIABLES.map((name) => headerValue(env[name], name, FIX));
    if (!apiKey && !token) throw new Problem("key", "No credentials are set for Microsoft Foundry.", FIX);
    const baseURL = baseUrlOf(env.ANTHROPIC_FOUNDRY_BASE_URL, "ANTHROPIC_FOUNDRY_BASE_URL") ?? null;
    const resource = baseURL ? null : hostLabel(env, "ANTHROPIC_FOUNDRY_RESOURCE", "my-resource");
    if (resource === "")
      throw new Problem("settings", "No Foundry resource is named.", "Set ANTHROPIC_FOUNDRY_RESOURCE.");
    return {
      advice: ADVICE,
      async load() {
        const { AnthropicFoundry } = await import("@anthropic-ai/foundry-sdk");
        const azureADTokenProvider = apiKey ? undefined : async () => token;
        return overMessages(
          new AnthropicFoundry({ ...CLIENT_OPTIONS, baseURL, resource, apiKey, azureADTokenProvider }),
        );
      },
    };
  },
};
