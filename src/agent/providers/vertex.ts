import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { REGIONAL_PREMIUM } from "../../settings/prices.ts";
import type { HostEnv } from "../../workspace/sandbox/environment.ts";
import {
  type Advice,
  baseUrlOf,
  CLAUDE,
  CLIENT_OPTIONS,
  hostLabel,
  overMessages,
  type Provider,
  signIn,
  tidy,
} from "./provider.ts";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const FIX =
  "In the step workflow, run google-github-actions/auth after the checkout; without a key it needs id-token: write. For dg, run gcloud auth application-default login, or name a credential file in GOOGLE_APPLICATION_CREDENTIALS.";
const SECRET_FIELD = /^(private_key|refresh_token|client_secret|authorization)$/i;

const ADVICE: Advice = {
  name: "Vertex AI",
  identity: "Google identity",
  rejected: FIX,
  forbidden: "Enable the Vertex AI API and billing in the project, and grant it roles/aiplatform.user",
  unknownModel: "Enable the model in the Model Garden and check that CLOUD_ML_REGION offers it",
  console: "the Google Cloud console",
};

const CredentialFile = z.looseObject({
  type: z.string(),
  project_id: z.string().optional(),
  quota_project_id: z.string().optional(),
});
type CredentialFile = z.infer<typeof CredentialFile>;

export const vertex: Provider = {
  maker: CLAUDE,
  secretsInFiles: (env) => secretsIn(readCredentials(env)),
  open({ env, secrets }) {
    const file = readCredentials(env);
    if (!file) {
      const named = env.GOOGLE_APPLICATION_CREDENTIALS;
      const message = named
        ? `${named} is missing, or is no Google credential file.`
        : "No Google credentials are set.";
      throw new Problem("key", message, FIX);
    }
    const inFile = [file.project_id, file.quota_project_id];
    const projectId = [env.ANTHROPIC_VERTEX_PROJECT_ID, env.GOOGLE_CLOUD_PROJECT, ...inFile].map(tidy).find(Boolean);
    if (!projectId)
      throw new Problem("settings", "No Google Cloud project is named.", "Set ANTHROPIC_VERTEX_PROJECT_ID.");
    const region = hostLabel(env, "CLOUD_ML_REGION", "global or us-east5") || "global";
    const baseURL = baseUrlOf(env.ANTHROPIC_VERTEX_BASE_URL, "ANTHROPIC_VERTEX_BASE_URL") ?? null;
    return {
      advice: ADVICE,
      premium: region === "global" ? 1 : REGIONAL_PREMIUM,
      async load() {
        const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk");
        // Split off from the bundle, a CommonJS package has only its default export.
        const { GoogleAuth } = (await import("google-auth-library")).default;
        // Not Google's default search, which ends by asking the machine's metadata service for whatever role it has.
        const authClient = await signIn(FIX, async () => new GoogleAuth({ scopes: SCOPE }).fromJSON(file));
        const headersOf = authClient.getRequestHeaders.bind(authClient);
        authClient.getRequestHeaders = async () => {
          const headers = await signIn(FIX, headersOf);
          secrets.add(headers.get("authorization")?.replace("Bearer ", ""));
          return headers;
        };
        return overMessages(new AnthropicVertex({ ...CLIENT_OPTIONS, baseURL, region, projectId, authClient }));
      },
    };
  },
};

/** The named file, or the one that gcloud writes. A parser's message would quote it, so none is kept. */
function readCredentials(env: HostEnv): CredentialFile | null {
  const gcloud = env.CLOUDSDK_CONFIG || (env.HOME && join(env.HOME, ".config/gcloud"));
  const path = env.GOOGLE_APPLICATION_CREDENTIALS || (gcloud && join(gcloud, "application_default_credentials.json"));
  return path ? orElse(() => CredentialFile.parse(JSON.parse(readFileSync(path, "utf8").trim())), null) : null;
}

function secretsIn(data: unknown): string[] {
  return Object.entries(data ?? {}).flatMap(([name, value]) => {
    if (typeof value === "object") return secretsIn(value);
    if (!SECRET_FIELD.test(name) || typeof value !== "string") return [];
    // A key counts line by line, less its frame and its first line, which all keys have much the same.
    return value.includes("-----BEGIN") ? value.trim().split("\n").slice(2, -1) : [value.replace("Bearer ", "")];
  });
}
