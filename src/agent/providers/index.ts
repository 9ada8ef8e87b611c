import type { ProviderName } from "../../settings/experts.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import { foundry } from "./foundry.ts";
import { openai } from "./openai.ts";
import type { Provider } from "./provider.ts";
import { vertex } from "./vertex.ts";

/** Where nothing names a provider, the first that fits is taken. */
export const PROVIDERS: Record<ProviderName, Provider> = {
  anthropic,
  bedrock,
  vertex,
  foundry,
  openai: openai(),
  "openai-responses": openai("responses"),
  "openai-chat": openai("chat"),
};
