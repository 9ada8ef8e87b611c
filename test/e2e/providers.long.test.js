import { expect, onTestFinished, test } from "vitest";
import * as bug from "../../examples/bug/scenario.js";
import * as feature from "../../examples/feature/scenario.js";
import { appStage } from "../app/stage.js";
import { machine } from "../cli/machine.js";
import { DUMMY_KEY, summarise } from "../demo/stage.js";
import { adminClone, dgOf, USERS } from "../install/support.js";
import { startGitHub } from "../standins/github/index.js";
import { OPENAI_KEY } from "../standins/model/openai/serve.js";
import { startModel } from "../standins/model/server.js";
import { bundles } from "../support/bundles.js";
import { bridgeGit } from "../support/git-bridge.js";
import { FEW_MUTANTS, featureRepo } from "../support/local-run.js";
import { tempDir, writeFiles } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const SETTINGS = ".github/dev-genius.yml";

/** Plays a scenario to its pull request, with a reviewer who has come by the key. Gives who was asked for which model. */
async function play({ issue, files, script, label, comments = [] }, settings, secrets) {
  const leak = ["review", [feature.submit({ findings: [], concerns: [`The key is ${OPENAI_KEY}.`] })]];
  const stage = await featureStage({
    issue,
    files: { ...files, ...(settings && { [SETTINGS]: `${FEW_MUTANTS[SETTINGS]}${settings}` }) },
    script: script.map((entry) => (entry[0] === "review" ? leak : entry)),
  });
  const { github, model } = stage;
  stage.configure({
    secrets: { OPENAI_API_KEY: OPENAI_KEY, ...secrets },
    vars: { ANTHROPIC_BASE_URL: model.url, OPENAI_BASE_URL: `${model.url}/v1` },
  });
  if (label) github.label(1, "maintainer", label);
  await stage.drain();
  for (const comment of comments) await stage.say(comment);

  const { outcome, statuses } = summarise(stage);
  expect(model.unused()).toEqual([]);
  expect([outcome, statuses.filter(({ state }) => state === "success").length]).toEqual(["done", 9]);
  const everything = JSON.stringify([
    github.comments(1),
    github.pulls,
    github.jobs,
    github.git("log", "--all", "--patch"),
  ]);
  expect(everything).toContain("The key is ***");
  expect(everything).not.toContain(OPENAI_KEY);
  const asked = [...new Set(model.requests.map(({ path, body }) => `${path} ${body.model}`))];
  return { asked: asked.sort(), reviewer: model.requestsOf("review")[0].model };
}

test("a feature is built with OpenAI's key and no setting", async () => {
  const { asked } = await play(feature);
  expect(asked).toEqual(["gpt-6-luna", "gpt-6.2-sol"].map((id) => `/v1/responses ${id}`));
});

test("a bug is fixed on a compatible server", async () => {
  const settings = `models: { cheap: open-thinker, standard: open-thinker, capable: open-thinker }
prices: { open-thinker: { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 } }`;
  expect((await play(bug, settings)).asked).toEqual(["/v1/chat/completions open-thinker"]);
});

test.each([
  ["a bug is fixed", bug],
  ["a feature is built", feature],
])("%s by one maker's model and reviewed by the other's", async (_, scenario) => {
  const settings = "providers: { capable: openai }\nexperts: { analyst: { tier: capable } }";
  const { asked, reviewer } = await play(scenario, settings, { ANTHROPIC_API_KEY: DUMMY_KEY });
  expect(asked).toEqual(expect.arrayContaining(["/v1/messages claude-sonnet-5-6", "/v1/responses gpt-6.3-astra"]));
  expect(reviewer).toBe("gpt-6.3-astra");
});

const citations = [{ file: "days.js", line: 1, quote: "const DAY" }];
const ASKING = [["ask", [feature.submit({ statements: [{ text: `The key is ${OPENAI_KEY}.`, citations }] })]]];
const DAYS = { "days.js": "export const DAY = 1;\n" };
const onlyOpenAI = ({ url }) => ({ ANTHROPIC_API_KEY: "", OPENAI_API_KEY: OPENAI_KEY, OPENAI_BASE_URL: `${url}/v1` });

test.each([
  ["the Action", featureStage, "drain"],
  ["the App", appStage, "settle"],
])("through %s a question is answered in one job, and the key is masked", async (_, open, finish) => {
  const stage = await open({ script: ASKING, files: DAYS });
  const { github, model } = stage;
  stage.configure({ secrets: onlyOpenAI(model), vars: onlyOpenAI(model) });
  github.comment(1, "maintainer", "/dg ask How long is a day?");
  await stage[finish]();
  expect(github.comments(1).at(-1).body.replaceAll("\\", "")).toContain("The key is ***");
  expect([github.jobs.length, model.requests.map(({ path }) => path)]).toEqual([1, ["/v1/responses"]]);
});

test("the bundled dg answers with OpenAI's key alone, and masks it", async () => {
  const { model } = await machine(ASKING);
  const { all, exitCode } = await dgOf(bundles(), onlyOpenAI(model))(featureRepo(DAYS), "ask Why?");
  expect([exitCode, all]).toEqual([0, expect.stringContaining("The key is ***")]);
});

test("init and doctor are content with OpenAI's key alone, until the settings need the other", async () => {
  const github = await startGitHub({ dir: tempDir(), files: DAYS, users: USERS });
  const model = await startModel({ key: DUMMY_KEY, reply: () => ({ text: "OK" }) });
  onTestFinished(() => Promise.all([github.close(), model.close()]));
  const { dir, env } = adminClone(github);
  const dg = dgOf(bundles(), { ...env, ...onlyOpenAI(model) });
  github.settings.secrets.push("OPENAI_API_KEY");
  expect(await dg(dir, "init --yes --no-tests")).toMatchObject({
    exitCode: 0,
    all: expect.not.stringContaining("Add the secret"),
  });
  expect((await dg(dir, "doctor")).all).toMatch(/ok +key.*ok +models +gpt-6.*ok +secret[^\n]*OPENAI_API_KEY/s);
  writeFiles(dir, { [SETTINGS]: "models: { capable: claude-opus-5-6 }" });
  expect((await dg(dir, "doctor")).all).toMatch(/FAILED +key +No Anthropic.*FAILED +secret[^\n]*ANTHROPIC_API_KEY/s);
});
