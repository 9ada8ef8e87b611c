import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LOG_PATH, writeLines } from "../../src/blackboard/log.ts";
import { DUMMY_KEY } from "../demo/stage.js";
import { startGitHub } from "../standins/github/index.js";
import { startModel } from "../standins/model/server.js";
import { bundles } from "../support/bundles.js";
import { History } from "../support/histories.js";
import { needs } from "../support/needs.js";
import { git, tempDir, writeFiles } from "../support/repos.js";
import { FEATURE_REPO } from "../support/stage.js";
import { adminClone, dgOf, read, STEP, USERS } from "./support.js";

const QUICK = "init --yes --no-tests";

async function setUp(options) {
  const github = await startGitHub({ dir: tempDir(), from: FEATURE_REPO, users: USERS, ...options });
  onTestFinished(github.close);
  const { dir, push, env } = adminClone(github);
  const run = dgOf(bundles(), env);
  const writes = () => github.requests.filter(({ method, path }) => method !== "GET" && path !== "/graphql");
  return { github, dir, push, writes, dg: (...args) => run(dir, ...args) };
}

test("the gates are required only once they can be answered, and released before the files go", async () => {
  const { github, dir, push, writes, dg } = await setUp({ allowPullRequests: false });
  github.settings.labels.push({ name: "DG:Plan", color: "000000" });
  const open = github.openPull({ title: "Tidy", files: { "notes.md": "" }, by: "outsider", fork: true });

  // A token that is meant for github.com stays away from another host.
  const elsewhere = await dg("init --dry-run", { GH_ENTERPRISE_TOKEN: "", GITHUB_TOKEN: github.tokenFor("owner") });
  expect(elsewhere.stdout).toContain("(Enterprise Server)");
  expect(github.requests).toEqual([]);
  expect((await dg("init --dry-run")).stdout).toContain("the labels dg:bug, ");
  expect(writes()).toEqual([]);

  const first = await dg(QUICK);
  expect(first.stdout).toMatch(
    /Add the secret.*Allow GitHub Actions to create.*Once that is on main, run dg init again/s,
  );
  expect(read(dir, STEP)).not.toMatch(/cache-mode|&steps|scan:/);
  expect(read(dir, ".github/workflows/dev-genius-checks.yml")).toContain("runs-on: ubuntu-24.04");
  expect(github.settings.labels).toHaveLength(8);
  expect((await dg(QUICK)).stdout).toContain("main on GitHub does not hold");
  await push();
  const asWriter = { GH_ENTERPRISE_TOKEN: github.tokenFor("maintainer") };
  expect((await dg(QUICK, asWriter)).stdout).toContain("Have an admin");
  github.settings.actionsEnabled = false;
  expect((await dg(QUICK)).stdout).toContain("Actions are turned off");
  Object.assign(github.settings, { actionsEnabled: true, allowedActions: "local_only" });
  expect((await dg(QUICK)).stdout).toContain("Allow actions created by GitHub");
  github.settings.allowedActions = "all";
  github.failNext(/^POST .*\/rulesets/, 403, { message: "Resource not accessible by personal access token" });
  expect(await dg(QUICK)).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("not accessible") });
  expect(github.rulesets).toEqual([]);

  expect((await dg(QUICK)).exitCode).toBe(0);
  expect(github.rulesets).toMatchObject([{ bypass_actors: [{ actor_type: "RepositoryRole", actor_id: 5 }] }]);
  expect(github.rulesets[0].rules[0].parameters.required_status_checks).toHaveLength(9);
  expect(github.statuses(open.head.sha).map(({ description }) => description)).toEqual(
    Array(9).fill("not a Dev-Genius change: not checked"),
  );
  expect(writes().findLastIndex(({ path }) => path.includes("/statuses/"))).toBeLessThan(
    writes().findIndex(({ path }) => path.endsWith("/rulesets")),
  );
  github.mergePull(open.number);
  const count = writes().length;
  await dg(QUICK);
  expect(writes()).toHaveLength(count);

  expect((await dg("uninstall --yes", asWriter)).stderr).toContain("The ruleset could not be removed");
  github.settings.protection = ["dg/4-tdd"];
  expect((await dg("uninstall --yes")).stderr).toContain("did not make requires dg/4-tdd");
  github.settings.protection = [];
  expect((await dg("uninstall --dry-run")).stdout).toContain('the ruleset "Dev-Genius gates"');
  expect([github.rulesets.length, git(dir, "status", "--porcelain")]).toEqual([1, ""]);
  await dg("uninstall --yes");
  expect([github.rulesets.length, existsSync(join(dir, ".github"))]).toEqual([0, false]);
});

test("the doctor finds that any workflow could post the gates, and init takes that away only at a person's word", async () => {
  const { github, push, dg } = await setUp();
  await dg(QUICK);
  await push();
  await dg(QUICK);
  github.settings.defaultToken = "write";
  expect((await dg("doctor")).stdout).toMatch(/FAILED +required checks .*can post the gates' results/);
  const advised = { exitCode: 0, stdout: expect.stringMatching(/Left to do:.*Make workflows' tokens read-only/s) };
  expect(await dg(QUICK)).toMatchObject(advised);
  expect(await dg(QUICK, {}, "y\n")).toMatchObject(advised);
  expect(await dg("init")).toMatchObject(advised);
  expect((await dg("init", {}, "n\n")).stdout).toContain("must name its permissions");
  expect(github.settings.defaultToken).toBe("write");
  expect((await dg("init", {}, "y\n")).stdout).toContain("Made workflows' tokens read-only");
  expect(github.settings.defaultToken).toBe("read");
  expect((await dg("doctor")).stdout).toMatch(/ok +pull requests.*\nok +required checks/);
});

test("on the Free plan it says that checks cannot be required, and still uninstalls", async () => {
  const { github, dg } = await setUp();
  github.settings.freePlan = true;
  expect((await dg(QUICK)).stdout).toContain("will show here but block no merge");
  expect((await dg("init", { GH_ENTERPRISE_TOKEN: "expired-token" })).stdout).toContain("Bad credentials");
  expect((await dg("uninstall --yes")).exitCode).toBe(0);
});

test("the doctor names each fault with its fix, and passes nothing that it could not check", async (context) => {
  needs(context, "bubblewrap");
  const { github, dir, push, dg } = await setUp({ allowPullRequests: false });
  let withheld = "claude-opus-5-6";
  const reply = ({ model }) => (model === withheld ? { httpError: { status: 403 } } : { text: "OK" });
  const model = await startModel({ key: DUMMY_KEY, reply });
  onTestFinished(model.close);
  async function examine(env) {
    const { stdout, exitCode } = await dg("doctor", {
      ANTHROPIC_API_KEY: DUMMY_KEY,
      ANTHROPIC_BASE_URL: model.url,
      ...env,
    });
    const named = (state) => [...stdout.matchAll(new RegExp(`^${state} +(.+?)  `, "gm"))].map(([, name]) => name);
    expect(stdout.match(/^ +Fix: /gm)?.length ?? 0).toBeGreaterThanOrEqual(named("FAILED").length);
    return { stdout, exitCode, failed: named("FAILED"), unchecked: named("not checked") };
  }

  writeFiles(dir, { ".github/dev-genius.yml": "commands:\n  lint: exit 1\n" });
  expect(await examine()).toMatchObject({
    exitCode: 1,
    failed: ["models", "tests", "workflows", "secret", "pull requests", "required checks"],
  });

  writeFiles(dir, { ".github/dev-genius.yml": null });
  await dg(QUICK);
  expect(await examine({ ANTHROPIC_API_KEY: "sk-ant-wrong-0123456789", GH_ENTERPRISE_TOKEN: "" })).toMatchObject({
    failed: ["key"],
    unchecked: ["models", "GitHub", "secret", "pull requests", "required checks"],
  });

  await push();
  await dg(QUICK);
  withheld = "";
  github.allowPullRequests(true);
  github.settings.organizationSecrets.push("ANTHROPIC_API_KEY");
  expect(await examine()).toMatchObject({ exitCode: 0, failed: [], unchecked: [] });
  writeFiles(dir, { ".github/dev-genius.yml": "otherPullRequests: verify\n" });
  expect(await examine({ ANTHROPIC_API_KEY: "" })).toMatchObject({
    failed: ["workflows"],
    unchecked: ["key", "models"],
  });

  writeFiles(dir, { ".github/dev-genius.yml": "budget: lots\n", [STEP]: `${read(dir, STEP)}\n: [` });
  expect(await examine({ GH_ENTERPRISE_TOKEN: github.tokenFor("maintainer") })).toMatchObject({
    failed: ["settings", "workflows"],
    unchecked: ["additions", "key", "models", "sandbox", "toolchains", "tests", "secret", "pull requests"],
  });
});

test("--app keeps the schedule until the runs that a workflow started have ended", async () => {
  const { github, dir, dg } = await setUp();
  const hasSchedule = () => existsSync(join(dir, ".github/workflows/dev-genius-schedule.yml"));
  const run = new History();
  const save = () => github.commit({ [LOG_PATH]: writeLines(run.entries) }, { branch: "dg/board/1-1" });
  await dg(QUICK);
  save();
  expect((await dg(`${QUICK} --app`, { GH_ENTERPRISE_TOKEN: "" })).stdout).toMatch(/schedule\.yml stays.*with a token/);
  expect((await dg(QUICK)).stdout).toMatch(/schedule\.yml stays.*: 1-1\./);
  expect([hasSchedule(), existsSync(join(dir, ".github/workflows/dev-genius.yml"))]).toEqual([true, false]);
  run.say({ name: "cancel" });
  run.add({ type: "run.published" });
  save();
  await dg(QUICK);
  expect(hasSchedule()).toBe(false);
});
