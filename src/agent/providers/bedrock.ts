import { existsSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import type { HostEnv } from "../../workspace/sandbox/environment.ts";
import {
  type Advice,
  baseUrlOf,
  CLAUDE,
  CLIENT_OPTIONS,
  type Credentials,
  headerValue,
  hostLabel,
  overMessages,
  type Provider,
  signIn,
  tidy,
} from "./provider.ts";

const FIX =
  "In the step workflow, run aws-actions/configure-aws-credentials first, or set AWS_BEARER_TOKEN_BEDROCK. For dg, set that, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or sign in to the profile that AWS_PROFILE names.";

const ADVICE: Advice = {
  name: "Amazon Bedrock",
  identity: "AWS identity",
  rejected: `The credentials are wrong or have expired. ${FIX}`,
  forbidden:
    "Allow it bedrock:InvokeModelWithResponseStream on that inference profile and its model, and enable the model in the Bedrock console",
  unknownModel: "Check that AWS_REGION offers that inference profile",
  console: "the AWS console",
  statuses: [
    [/security token|request signature|signature expired|bearer token has expired|api key/i, 401],
    [/model identifier is invalid|on-demand throughput/i, 404],
    [/input is too long/i, 413],
  ],
};

interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export const bedrock: Provider = {
  maker: CLAUDE,
  variables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"],
  open(given) {
    const { env } = given;
    const region = (name: string): string => hostLabel(env, name, "us-east-1");
    const awsRegion = region("AWS_REGION") || region("AWS_DEFAULT_REGION") || "us-east-1";
    const baseURL =
      baseUrlOf(env.ANTHROPIC_BEDROCK_BASE_URL, "ANTHROPIC_BEDROCK_BASE_URL") ??
      `https://bedrock-runtime.${awsRegion}.amazonaws.com`;
    const apiKey = headerValue(env.AWS_BEARER_TOKEN_BEDROCK, "AWS_BEARER_TOKEN_BEDROCK", FIX) || null;
    const keys = apiKey ? null : (fromVariables(env) ?? fromProfile(given, awsRegion));
    return {
      advice: {
        ...ADVICE,
        retention: `Let AWS keep prompts and replies for up to 30 days: with the permission bedrock:PutAccountDataRetention, run aws bedrock put-account-data-retention --mode aws_review --region ${awsRegion}`,
      },
      // The current models are served through inference profiles, and the global one has the list price.
      idOf: (id) => (id.startsWith("claude-") ? `global.anthropic.${id}` : id),
      async load() {
        const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk");
        const providerChainResolver = keys && (async () => keys);
        return overMessages(
          new AnthropicBedrock({ ...CLIENT_OPTIONS, baseURL, awsRegion, apiKey, providerChainResolver }),
        );
      },
    };
  },
};

function fromVariables(env: HostEnv): (() => Promise<Keys>) | null {
  const read = (name: string): string => headerValue(env[name], name, FIX);
  const [accessKeyId, secretAccessKey] = [read("AWS_ACCESS_KEY_ID"), read("AWS_SECRET_ACCESS_KEY")];
  if (!accessKeyId && !secretAccessKey) return null;
  if (!accessKeyId || !secretAccessKey) {
    throw new Problem("key", "Only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set.", "Set both.");
  }
  const sessionToken = read("AWS_SESSION_TOKEN") || undefined;
  return async () => ({ accessKeyId, secretAccessKey, sessionToken });
}

/** Not AWS's default chain, which ends by asking the machine's metadata service for whatever role it has. */
function fromProfile({ env, secrets }: Credentials, region: string): () => Promise<Keys> {
  const inHome = (name: string): string => (env.HOME ? join(env.HOME, ".aws", name) : "");
  const filepath = env.AWS_SHARED_CREDENTIALS_FILE || inHome("credentials");
  const configFilepath = env.AWS_CONFIG_FILE || inHome("config");
  if (![filepath, configFilepath].some((path) => existsSync(path))) {
    throw new Problem("key", "No AWS credentials are set for Amazon Bedrock.", FIX);
  }
  const profile = tidy(env.AWS_PROFILE) || "default";
  let provider: (() => Promise<Keys>) | undefined;
  return async () => {
    // Split off from the bundle, a CommonJS package has only its default export.
    const { fromIni } = (await import("@aws-sdk/credential-provider-ini")).default;
    provider ??= fromIni({ profile, filepath, configFilepath, parentClientConfig: { region } });
    const keys = await signIn(FIX, provider);
    secrets.add(keys.accessKeyId, keys.secretAccessKey, keys.sessionToken);
    return keys;
  };
}
