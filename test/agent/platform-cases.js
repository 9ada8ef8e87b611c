// The ways to sign in, each `(url, home) => ({env, files})`, with every address on loopback and every secret a dummy.
import { join } from "node:path";
import { AWS, AWS_REGION, PROJECT, TOKEN } from "../standins/model/dialects.js";
import { FEDERATION, GOOGLE_AUDIENCE, identityFor, REQUEST_TOKEN } from "../standins/model/platform.js";

const bedrock = (url, env) => ({ ANTHROPIC_BEDROCK_BASE_URL: url, AWS_REGION, ...env });
const foundry = (url, env) => ({ ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic/`, ...env });
const vertex = (url, env) => ({ ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`, GOOGLE_CLOUD_PROJECT: PROJECT, ...env });
const federated = (env) => ({
  ANTHROPIC_FEDERATION_RULE_ID: FEDERATION.rule,
  ANTHROPIC_ORGANIZATION_ID: FEDERATION.organization,
  ANTHROPIC_SERVICE_ACCOUNT_ID: FEDERATION.account,
  ...env,
});

/** What google-github-actions/auth writes when it has no key. */
const googleFile = (url) =>
  JSON.stringify({
    type: "external_account",
    audience: GOOGLE_AUDIENCE,
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${url}/v1/token`,
    credential_source: {
      url: `${url}/identity?audience=${GOOGLE_AUDIENCE}`,
      headers: { Authorization: `Bearer ${REQUEST_TOKEN}` },
      format: { type: "json", subject_token_field_name: "value" },
    },
  });

const IDENTITY = identityFor("https://api.anthropic.com");

/** The first word is the platform. `secrets` are those that the product holds once it has signed in. */
export const WAYS = {
  "anthropic by GitHub's identity": {
    secrets: [TOKEN, REQUEST_TOKEN, IDENTITY],
    env: (url) =>
      federated({
        ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/identity?api-version=2.0`,
        ACTIONS_ID_TOKEN_REQUEST_TOKEN: REQUEST_TOKEN,
      }),
  },
  "anthropic by an identity file": {
    secrets: [TOKEN, IDENTITY],
    env: (_, home) => federated({ ANTHROPIC_IDENTITY_TOKEN_FILE: join(home, "identity") }),
    files: () => ({ identity: `${IDENTITY}\n` }),
  },
  "bedrock by access keys": {
    secrets: Object.values(AWS),
    env: (url) =>
      bedrock(url, { AWS_ACCESS_KEY_ID: AWS.id, AWS_SECRET_ACCESS_KEY: AWS.secret, AWS_SESSION_TOKEN: AWS.session }),
  },
  "bedrock by its API key": {
    secrets: [TOKEN],
    env: (url) => bedrock(url, { AWS_BEARER_TOKEN_BEDROCK: `${TOKEN}\r\n` }),
  },
  "bedrock by a profile": {
    secrets: Object.values(AWS),
    env: (url) => bedrock(url, { AWS_PROFILE: "work" }),
    files: () => ({
      ".aws/credentials": `[work]\naws_access_key_id=${AWS.id}\naws_secret_access_key=${AWS.secret}\naws_session_token=${AWS.session}\n`,
    }),
  },
  "bedrock by a profile's program": {
    secrets: Object.values(AWS),
    env: (url) => bedrock(url),
    files: () => ({
      ".aws/config": '[default]\ncredential_process = cat "$HOME/keys.json"\n',
      "keys.json": JSON.stringify({
        Version: 1,
        AccessKeyId: AWS.id,
        SecretAccessKey: AWS.secret,
        SessionToken: AWS.session,
      }),
    }),
  },
  "vertex by the auth action's file": {
    secrets: [TOKEN, REQUEST_TOKEN],
    env: (url, home) => vertex(url, { GOOGLE_APPLICATION_CREDENTIALS: join(home, "gha-creds-1.json") }),
    files: (url) => ({ "gha-creds-1.json": `\ufeff${googleFile(url)}` }),
  },
  "vertex by gcloud's file, through a proxy": {
    secrets: [TOKEN, REQUEST_TOKEN],
    env: (url) => vertex(url, { CLOUD_ML_REGION: "us-east5", HTTPS_PROXY: url }),
    files: (url) => ({ ".config/gcloud/application_default_credentials.json": googleFile(url) }),
  },
  "foundry by key": { secrets: [TOKEN], env: (url) => foundry(url, { ANTHROPIC_FOUNDRY_API_KEY: TOKEN }) },
  "foundry by an Entra token": {
    secrets: [TOKEN],
    env: (url) => foundry(url, { ANTHROPIC_FOUNDRY_AUTH_TOKEN: TOKEN }),
  },
};
