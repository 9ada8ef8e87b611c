// Nothing here loads a platform's SDK. The tests that do run in a network namespace.
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, guardedAccess } from "../../src/agent/client.ts";
import { chooseModel, connectTiers } from "../../src/agent/models.ts";
import { Settings } from "../../src/settings/schema.ts";
import { openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { needs } from "../support/needs.js";
import { cleanEnv, makeRepo, tempDir, writeFiles } from "../support/repos.js";

const pem = () =>
  generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
const PRIVATE_KEY = pem();
const AWS = { AWS_BEARER_TOKEN_BEDROCK: "dummy-bedrock-key" };

function google(env) {
  const workspace = tempDir();
  const file = { type: "service_account", project_id: "dummy-project", private_key: PRIVATE_KEY };
  writeFiles(workspace, { "gha-creds-1.json": JSON.stringify(file), "other.txt": "visible" });
  return { GITHUB_WORKSPACE: workspace, GOOGLE_APPLICATION_CREDENTIALS: join(workspace, "gha-creds-1.json"), ...env };
}

test.each([
  ["bedrock", AWS, "claude-haiku-5-5", "global.anthropic.claude-haiku-5-5", 1],
  [" Ｂedrock\r", AWS, "global.anthropic.claude-haiku-5-5", "global.anthropic.claude-haiku-5-5", 1],
  ["bedrock", AWS, "us.anthropic.claude-haiku-5-5", "us.anthropic.claude-haiku-5-5", 1.1],
  ["vertex", google(), "claude-haiku-5-5", "claude-haiku-5-5", 1],
  ["vertex", google({ CLOUD_ML_REGION: "europe-west1" }), "claude-haiku-5-5", "claude-haiku-5-5", 1.1],
])("%j names and prices a model (%#)", (platform, env, cheap, id, factor) => {
  const settings = Settings.parse({ models: { cheap } });
  const { model, choice } = chooseModel(connectTiers({ platform, env }, settings), settings, "doc-validator", 0);
  expect(model.offer(choice)).toMatchObject({
    id,
    price: { input: 0.1 * factor, long: { over: 100_000, output: 2.5 * factor } },
  });
});

test.each([
  ["azure", {}, "no model platform named azure"],
  ["bedrock", { AWS_ACCESS_KEY_ID: "dummy-id" }, "Only one of"],
  ["bedrock", { ...AWS, AWS_REGION: "example.test/" }, "AWS_REGION is not a plain name"],
  ["foundry", { ANTHROPIC_FOUNDRY_API_KEY: "dummy-key" }, "No Foundry resource"],
  ["foundry", { ANTHROPIC_FOUNDRY_API_KEY: "dummy-kéy" }, "a character no key has"],
  ["openai", { ANTHROPIC_API_KEY: "dummy-key" }, "No OpenAI API key"],
  ["", { OPENAI_API_KEY: "dummy-kéy" }, "a character no key has"],
  ["", { OPENAI_BASE_URL: "localhost:11434/v1" }, "OPENAI_BASE_URL is not a URL"],
  ["", { ANTHROPIC_API_KEY: "\uFEFFsk-ant-oat01-dummy\r\n" }, "token of a Claude subscription"],
  ["", { OPENAI_API_KEY: "sk-ant-oat01-dummy" }, "token of a Claude subscription"],
  ["", { ANTHROPIC_FEDERATION_RULE_ID: "fdrl_dummy" }, "ANTHROPIC_ORGANIZATION_ID is not"],
])("%j with %j is refused", (platform, env, message) => {
  expect(() => connect({ platform, env })).toThrow(message);
});

test("a service account's key is a secret, and neither another key nor an unused platform's is", () => {
  const secrets = new Secrets([]);
  guardedAccess({ platform: "vertex", env: google(AWS) }, secrets);
  expect(secrets.foundIn(JSON.stringify(PRIVATE_KEY))).toBe(true);
  expect(secrets.foundIn(`${pem()} ${AWS.AWS_BEARER_TOKEN_BEDROCK} dummy-project`)).toBe(false);
});

test("both makers' keys are secrets whoever serves, and so are the credentials of a tier's own provider", () => {
  const secrets = new Secrets([]);
  const env = { ANTHROPIC_API_KEY: "dummy-first-key", OPENAI_API_KEY: "dummy-sec\r\nond-key", ...AWS };
  connectTiers(guardedAccess({ env }, secrets), Settings.parse({ providers: { capable: "bedrock" } }));
  expect(secrets.redact("dummy-first-key dummy-second-key dummy-bedrock-key")).toBe("*** *** ***");
});

test.each(["ANTHROPIC", "OPENAI"])(
  "a credential in %s_CUSTOM_HEADERS is a secret, and other headers are not",
  (maker) => {
    const secrets = new Secrets([]);
    const headers = "X-Team: the-parser-team\r\nProxy-Authorization: Bearer dummy-gateway-token\r\n";
    guardedAccess({ env: { [`${maker}_CUSTOM_HEADERS`]: headers } }, secrets);
    expect(secrets.redact("the-parser-team dummy-gateway-token")).toBe("the-parser-team ***");
  },
);

test("the sandbox sees no credential, even with the runner's workspace mounted", async (context) => {
  needs(context, "bubblewrap");
  const hostEnv = google({ ...cleanEnv, ...AWS, OPENAI_API_KEY: "dummy-openai-key" });
  const workspace = hostEnv.GITHUB_WORKSPACE;
  const root = makeRepo({ "README.md": "" });
  for (const mounts of [[], [workspace]]) {
    const shell = await openSandbox({ home: join(tempDir(), "home"), hostEnv, env: {}, ports: [], mounts });
    const { output } = await shell.run(`env; cat ${workspace}/*`, { root, seconds: 60 });
    expect(output).not.toMatch(/PRIVATE KEY|dummy-(bedrock|openai)-key/);
    expect(output.includes("visible")).toBe(mounts.length > 0);
  }
});
