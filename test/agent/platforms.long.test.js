import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runInLoopbackNamespace } from "../standins/github/index.js";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";
import { WAYS } from "./platform-cases.js";

const GITHUB = "anthropic by GitHub's identity";
const KEYS = "bedrock by access keys";
const BEDROCK_KEY = "bedrock by its API key";
const PROFILE = "bedrock by a profile";
const VERTEX = "vertex by the auth action's file";
const GCLOUD = "vertex by gcloud's file, through a proxy";
const FOUNDRY = "foundry by key";

async function review(context, options) {
  needs(context, "unshare");
  const given = JSON.stringify({ built: bundles(), ...options });
  const { stdout } = await runInLoopbackNamespace(join(import.meta.dirname, "play-platform.js"), [given]);
  const played = JSON.parse(stdout);
  for (const secret of WAYS[options.way].secrets) expect(played.output).not.toContain(secret);
  return played;
}

const REVIEWED = /Größe( (\\*\*){3})+ end/;

test.for(Object.keys(WAYS))("dg reaches %s, and shows none of its secrets", async (way, context) => {
  const { output, paths } = await review(context, { way });
  expect(output).toMatch(REVIEWED);
  expect(paths.filter((path) => path.endsWith("/token")).length).toBeLessThanOrEqual(1);
});

test.for([GITHUB, KEYS, VERTEX, FOUNDRY])(
  "the action reaches %s, and shows none of its secrets",
  async (way, context) => {
    const { output } = await review(context, { way, door: "action" });
    expect(output).toMatch(REVIEWED);
  },
);

test("Bedrock takes a regional profile from the settings, and a stream that it throttles is retried", async (context) => {
  const settings = "models:\n  standard: eu.anthropic.claude-sonnet-5-6\n";
  const { output, paths } = await review(context, {
    way: KEYS,
    settings,
    faults: [{ streamError: "throttlingException" }],
  });
  expect(output).toMatch(REVIEWED);
  expect(paths).toEqual(Array(3).fill("/model/eu.anthropic.claude-sonnet-5-6/invoke-with-response-stream"));
});

test("Bedrock serves Opus once the account keeps data for review, and until then the command for that is named", async (context) => {
  const opus = { way: KEYS, settings: "models: { standard: claude-opus-5-6 }" };
  expect((await review(context, opus)).output).toContain(
    "aws bedrock put-account-data-retention --mode aws_review --region eu-west-1",
  );
  expect((await review(context, { ...opus, account: { retention: "aws_review" } })).output).toMatch(REVIEWED);
});

describe("what is missing is named before any request", () => {
  test.for([
    [GITHUB, { env: { ACTIONS_ID_TOKEN_REQUEST_URL: "" } }, /no identity token.*id-token: write/s],
    [PROFILE, { files: {}, env: { ANTHROPIC_API_KEY: "dummy-key-of-another" } }, /No AWS credentials.*AWS_PROFILE/s],
    [PROFILE, { env: { AWS_PROFILE: "other" } }, /Signing in to Amazon Bedrock failed.*other.*AWS_PROFILE/s],
    [GCLOUD, { files: {} }, /No Google credentials.*application-default login/s],
    [VERTEX, { files: { "gha-creds-1.json": "{" } }, /gha-creds-1.json is missing, or is no Google credential file/],
    [VERTEX, { env: { GOOGLE_CLOUD_PROJECT: "" } }, /ANTHROPIC_VERTEX_PROJECT_ID/],
    [FOUNDRY, { env: { ANTHROPIC_FOUNDRY_API_KEY: "" } }, /No credentials.*ANTHROPIC_FOUNDRY_API_KEY/s],
  ])("%s, %j", async ([way, options, said], context) => {
    const { output, paths } = await review(context, { way, ...options });
    expect(output).toMatch(said);
    expect(paths).toEqual([]);
  });
});

describe("a refusal names the platform's own fix, and is not retried", () => {
  const refusing = (status, message) => ({ faults: [{ httpError: { status, message } }] });
  test.for([
    [
      GITHUB,
      { env: { ANTHROPIC_FEDERATION_RULE_ID: "fdrl_other" } },
      /Signing in to Anthropic failed.*rule matches this/s,
    ],
    [GITHUB, { env: { ACTIONS_ID_TOKEN_REQUEST_TOKEN: "dummy-stale" } }, /no identity token.*id-token: write/s],
    [KEYS, { env: { AWS_SECRET_ACCESS_KEY: "dummy-wrong" } }, /Amazon Bedrock rejected.*configure-aws-credentials/s],
    [BEDROCK_KEY, refusing(403, "User is not authorized"), /may not use global.anthropic.*bedrock:InvokeModel/s],
    [KEYS, { settings: "models: { standard: jp.anthropic.claude-sonnet-5-6 }" }, /does not know.*AWS_REGION/s],
    [VERTEX, { env: { GOOGLE_CLOUD_PROJECT: "other" } }, /Permission denied.*roles\/aiplatform.user/s],
    [VERTEX, refusing(404, "Publisher Model was not found"), /Vertex AI does not know.*Model Garden/s],
    [FOUNDRY, { env: { ANTHROPIC_FOUNDRY_API_KEY: "dummy-wrong" } }, /Microsoft Foundry rejected.*FOUNDRY_API_KEY/s],
    [FOUNDRY, refusing(404, "The deployment does not exist"), /Deploy the model/],
  ])("%s, %j", async ([way, options, said], context) => {
    const { output, paths } = await review(context, { way, ...options });
    expect(output).toMatch(said);
    expect(paths).toEqual([...new Set(paths)]);
  });
});
