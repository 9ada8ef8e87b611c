import { join } from "node:path";
import { expect, test } from "vitest";
import { githubHost } from "../../src/coordinator/github/open-host.ts";
import { checkNumber, checkOpenPulls, handlePullEvent } from "../../src/coordinator/github/required-checks.ts";
import { GATES } from "../../src/domain/gate.ts";
import { connectGitHub } from "../../src/github/client.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { cleanEnv, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";
import { ANSWERING, CONTEXTS, gatesOn, NOT_CHECKED, REQUIRE_GATES, SETTINGS, VERIFY, VERIFYING } from "./support.js";

shareTestRuns();

const change = (name) => ({ title: "Tidy", files: { [name]: name } });

async function hostFor({ apiUrl, serverUrl, owner, name, cloneUrl, tokenFor }, parts) {
  const token = tokenFor("maintainer");
  return githubHost({
    github: connectGitHub({ token, apiUrl, serverUrl, owner, repo: name }),
    remote: Remote.overHttp(await Repository.create(join(tempDir(), "store.git"), cleanEnv), cloneUrl, token),
    ...{ defaultBranch: "main", publisher: "cli", job: { id: "1" }, secrets: new Secrets([]), ...parts },
  });
}

test("each new head of a person, a fork, Dependabot and a merge group passes as not checked, for one job", async () => {
  const { github, drain } = await featureStage({ files: ANSWERING });
  github.addRuleset("~DEFAULT_BRANCH", REQUIRE_GATES);
  const expectPass = async (subject) => {
    expect(await drain()).toMatchObject([{ event: "workflow_run", conclusion: "success" }]);
    expect(gatesOn(github, subject)).toBe(NOT_CHECKED);
  };
  // A title must not be able to pose as the name of a run that is passed over.
  const own = github.openPull({ ...change("a"), title: "Dev-Genius (text edited)" });
  expect(() => github.mergePull(own.number)).toThrow("Required status checks");
  await expectPass(own);
  await expectPass(github.openPull({ ...change("b"), by: "dependabot[bot]" }));
  const fork = github.openPull({ ...change("c"), by: "outsider", fork: true, branch: "dg/work/1-1" });
  await expectPass(fork);
  await expectPass(github.commitInFork(fork.number, { c: "again" }));
  await expectPass(github.enqueue(fork.number));

  github.editIssue(own.number, { title: "Tidy up" });
  expect(await drain()).toEqual([]);
  github.mergePull(own.number);
});

test("a head that starts no workflow is answered when the base moves, or on /dg status", async () => {
  const { github, drain } = await featureStage({ files: ANSWERING });
  const start = github.git("rev-parse", "main");
  const first = github.commit({ a: "first" }, { branch: "first" });
  const second = github.commit({ a: "second" }, { branch: "second" });
  github.commit({ a: "base" });
  await drain();
  const [asked, waiting] = [first, second].map((sha) => github.propose(sha, { by: "outsider", fork: true }));
  expect(await drain()).toEqual([]);

  github.comment(asked.number, "maintainer", "/dg status");
  await drain();
  expect([gatesOn(github, asked), gatesOn(github, waiting)]).toEqual([NOT_CHECKED, []]);
  expect(github.comments(asked.number).at(-1).body).toContain("The gates pass on this head");
  github.commit({ a: null });
  await drain();
  expect([gatesOn(github, waiting), gatesOn(github, start)]).toEqual([NOT_CHECKED, []]);
});

test("invalid settings pass nothing, but a writer can let the mended ones in, and no later head", async () => {
  const { github, drain } = await featureStage({ files: { ...ANSWERING, [SETTINGS]: "otherPullRequests: verfy" } });
  const pull = github.openPull({ title: "Mend", files: { [SETTINGS]: "" } });
  await drain();
  expect(gatesOn(github, pull)).toMatch(/^error: .*dev-genius.yml is invalid.*\/dg approve/);
  github.advance(5);
  github.comment(pull.number, "maintainer", "/dg approve");
  await drain();
  expect(gatesOn(github, pull)).toMatch(/^success: .*not checked.*Accepted by maintainer$/);

  // A head can have had its runs earlier on another branch, and edit the workflows so that this push starts none.
  const sha = github.commit({ a: "later" }, { branch: pull.head.ref });
  for (const run of github.runs.filter(({ head_sha }) => head_sha === sha))
    Object.assign(run, { head_branch: "elsewhere", created_at: pull.created_at });
  await drain();
  expect(gatesOn(github, pull)).toMatch(/^error: .*invalid\. Only the ruleset's bypass/);
});

test("only the verify workflow's own runs count, whichever of them is left uncancelled", async () => {
  const { github } = await featureStage({ files: VERIFYING });
  const host = await hostFor(github);
  const forger = `${VERIFY}@main.yml`;
  const pull = github.openPull({ title: "Tidy", by: "outsider", fork: true, files: { [forger]: VERIFYING[VERIFY] } });
  github.label(pull.number, "maintainer", "dependencies");
  github.drop(github.queue.findLast(({ path }) => path === VERIFY));
  expect(await checkNumber(host, pull.number)).toMatchObject({ state: "pending" });
  await github.drain(({ run }) => ({
    conclusion: "success",
    log: `::notice title=dg verify::${run.path === forger ? "proven" : "unproven"}: ${pull.head.sha}, as a change to main\n`,
  }));
  expect((await checkNumber(host, pull.number)).description).toContain("unproven");
});

/** A pull request whose verify jobs give the verdict that `verdicts` has for their base. */
async function judged(verdicts, parts) {
  const { github } = await featureStage({ files: VERIFYING });
  const host = await hostFor(github, parts);
  github.commit({ b: "b" }, { branch: "release" });
  const judge = ({ run: { payload } }) => {
    const { head, base } = payload.pull_request;
    return {
      conclusion: "success",
      log: `::notice title=dg verify::${verdicts[base.ref]}: ${head.sha}, as a change to ${base.ref}\n`,
    };
  };
  const open = () => github.openPull({ ...change("a"), by: "outsider", fork: true }).number;
  const runJobs = () => github.drain((job) => (job.run.path === VERIFY ? judge(job) : { conclusion: "success" }));
  async function state(number) {
    github.advance(5);
    await runJobs();
    return (await checkNumber(host, number)).state;
  }
  return { github, host, open, state };
}

test.for(["action", "app"])(
  "an approval holds for the base that it was given on, as the %s sees it",
  async (publisher) => {
    const findings = { main: "needs-approval", release: "needs-approval", trunk: "needs-approval" };
    const { github, open, state } = await judged(findings, { publisher });
    const number = open();
    expect(await state(number)).toBe("failure");
    github.comment(number, "maintainer", "/dg approve");
    expect(await state(number)).toBe("success");
    github.retarget(number, "release", "outsider");
    expect(await state(number)).toBe("failure");
    github.retarget(number, "main", "outsider");
    expect(await state(number)).toBe("success");
  },
);

test("a verdict and its approval outlast a rename of the base", async () => {
  const { github, open, state } = await judged({ main: "needs-approval" });
  const number = open();
  await state(number);
  github.comment(number, "maintainer", "/dg approve");
  github.advance(5);
  github.renameBranch("main", "trunk");
  for (const run of github.queue.splice(0)) github.runs.splice(github.runs.indexOf(run), 1);
  expect(await state(number)).toBe("success");
});

test("a retarget that starts no workflow loses its pass when any base moves", async () => {
  const { github, host, open, state } = await judged({ main: "proven" }, { publisher: "action" });
  github.commit({ a: "in conflict" }, { branch: "release" });
  const number = open();
  expect(await state(number)).toBe("success");
  github.retarget(number, "release", "outsider");
  expect(github.queue).toEqual([]);
  await handlePullEvent(host, { about: "base" });
  expect(gatesOn(github, { number })).toMatch(/^pending: /);
});

test("a verdict and an approval are found while filtered lists of runs are stale", async () => {
  const { github, open, state } = await judged({ main: "needs-approval" });
  github.stallRunIndex();
  const number = open();
  expect(await state(number)).toBe("failure");
  github.comment(number, "maintainer", "/dg approve");
  expect(await state(number)).toBe("success");
});

test("a pass for gate 6 that no review's log has is replaced", async () => {
  const { github, open, state } = await judged({ main: "unproven" });
  const number = open();
  github.postStatuses(github.pulls[0].head.sha, [CONTEXTS[6]]);
  await state(number);
  expect(gatesOn(github, { number })).toMatch(/^failure: .*unproven/);
});

test("a fork that puts a workflow of its own in the place of the relay and the verify job is answered for", async () => {
  const { github, executor } = await featureStage({ files: { ...ANSWERING, ...VERIFYING } });
  const own = "name: Dev-Genius checks\non: pull_request\njobs: { gate: { name: dg/8-finish, steps: [] } }";
  const files = { [VERIFY]: null, ".github/workflows/dev-genius-relay.yml": null, ".github/workflows/own.yml": own };
  const pull = github.openPull({ title: "Tidy", by: "outsider", fork: true, files });
  await github.drain((job) => (job.id === "gate" ? { conclusion: "success" } : executor(job)));
  expect(gatesOn(github, pull)).toMatch(/^failure: .*edits the workflow that checks it/);
});

test("the verdicts of a run in a terminal stay on its pull request, and another base or a later head is anybody's", async () => {
  const { github, drain } = await featureStage({ files: ANSWERING });
  const branch = "dg/work/local-1-0123abc";
  const pull = github.openPull({ ...change("a"), branch });
  const results = () => GATES.map((gate) => ({ gate, state: "success", description: "Passed" }));
  await (await hostFor(github)).showGates({ sha: pull.head.sha, results });
  await drain();
  expect(gatesOn(github, pull)).toBe("success: Passed");
  github.commit({ b: "b" }, { branch: "release" });
  github.retarget(pull.number, "release");
  await drain();
  expect(gatesOn(github, pull)).toBe(NOT_CHECKED);
  github.commit({ a: "more" }, { branch });
  await drain();
  expect(gatesOn(github, pull)).toBe(NOT_CHECKED);
});

test("a person's token answers for all that are open, and a second time writes nothing", async () => {
  const { github } = await featureStage({ files: ANSWERING });
  const pulls = [github.openPull(change("a")), github.openPull({ ...change("b"), by: "outsider", fork: true })];
  const host = await hostFor(github);
  const writes = () => github.requests.filter(({ path }) => path.includes("/statuses/")).length;
  expect([await checkOpenPulls(host), await checkOpenPulls(host), writes()]).toEqual([2, 2, 18]);
  expect(pulls.map((pull) => gatesOn(github, pull))).toEqual([NOT_CHECKED, NOT_CHECKED]);
});

test("a commit gets check runs or statuses, from whichever of the App and the workflow came first", async () => {
  const { github, drain } = await featureStage({ files: ANSWERING });
  const checks = [];
  const showGates = async (showing) => checks.push(...showing.results([]));
  const app = await hostFor(github, { publisher: "app", showGates });

  const late = github.openPull(change("a"));
  await drain();
  await handlePullEvent(app, { about: "head", sha: late.head.sha });
  expect([gatesOn(github, late), checks]).toEqual([NOT_CHECKED, []]);

  const early = github.openPull(change("b"));
  await handlePullEvent(app, { about: "head", sha: early.head.sha });
  github.ciRun(early.head.sha, { name: "dg/0-codebase", app: "dev-genius" });
  await drain();
  expect([gatesOn(github, early), checks.length]).toEqual([[], 9]);
});
