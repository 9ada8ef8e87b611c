import { Problem } from "../../domain/errors/problem.ts";
import { baseUrlOf, headerValue, type Maker, type Provider, tidy } from "./provider.ts";

const GPT: Maker = {
  ids: /^(gpt-|o)\d/,
  models: { cheap: "gpt-6-luna", standard: "gpt-6.2-sol", capable: "gpt-6.3-astra" },
};
const KEY_FIX =
  "Create a key with OpenAI, or with the server that OPENAI_BASE_URL names, and set it as OPENAI_API_KEY: a repository secret for the Action, an environment variable for dg.";

/** OpenAI, or a server that copies its API. With no `format`, each model gets the one that it most likely needs. */
export function openai(format?: "responses" | "chat"): Provider {
  return {
    maker: GPT,
    key: "OPENAI_API_KEY",
    isSet: (env) => Boolean(tidy(env.OPENAI_API_KEY) || tidy(env.OPENAI_BASE_URL)),
    open({ env }) {
      const read = (name: string): string | null => headerValue(env[name], name, KEY_FIX) || null;
      const apiKey = read("OPENAI_API_KEY");
      const server = baseUrlOf(env.OPENAI_BASE_URL, "OPENAI_BASE_URL");
      if (!apiKey && !server) throw new Problem("key", "No OpenAI API key is set.", KEY_FIX);
      const client = {
        // The SDK wants a key even for a server that takes none.
        apiKey: apiKey ?? "none",
        baseURL: server ?? "https://api.openai.com/v1",
        organization: read("OPENAI_ORG_ID"),
        project: read("OPENAI_PROJECT_ID"),
      };
      // OpenAI's current models take tools only through Responses, and Chat Completions is what all others serve.
      const formatOf = (id: string) => format ?? (!server || GPT.ids.test(id) ? "responses" : "chat");
      return {
        advice: {
          name: server ? new URL(server).host : "OpenAI",
          identity: "API key",
          rejected: KEY_FIX,
          forbidden: "Use a key whose project may use that model, from a country that is served",
          unknownModel:
            "Check the model's id, and that any OPENAI_BASE_URL has its whole path, such as /v1. For a server without the Responses API set the tier's provider to openai-chat",
          refused:
            "If the server wants the other of OpenAI's two APIs, set the tier's provider to openai-responses or openai-chat.",
          console: server ? "that server's console" : "OpenAI's dashboard",
        },
        load: async () => (await import("./wires/openai.ts")).openaiWire(client, formatOf),
      };
    },
  };
}
