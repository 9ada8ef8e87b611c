import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { nodeExecutor, startGitHub } from "../standins/github/index.js";
import { assertLoopbackOnly } from "../standins/github/namespace.js";
import { everyScope } from "../standins/github/world.js";
import { cleanEnv, commitFiles, git, tempDir } from "../support/repos.js";

const repo = { owner: "acme", repo: "demo" };
const issue = { ...repo, issue_number: 1 };
const pull = { ...repo, title: "Greet", head: "dg/work/1-1", base: "main" };
const dispatch = { ...repo, workflow_id: "step.yml", ref: "main", inputs: { step: "plan" } };

const JOB = `
jobs:
  only:
    permissions: { contents: read, issues: write }
    steps: [{ uses: actions/checkout@v6 }, { uses: ./action }]`;
const FILES = {
  "README.md": "héllo\n",
  ".github/workflows/events.yml": `on: [issue_comment, pull_request]${JOB}`,
  ".github/workflows/step.yml": `on: { workflow_dispatch: { inputs: { step: { required: true } } } }${JOB}`,
};

const quiet = () => {};
const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
const clientOf = (github, auth) => new Octokit({ baseUrl: github.apiUrl, auth, log });

async function start(options) {
  const github = await startGitHub({ dir: tempDir(), files: FILES, ...options });
  onTestFinished(() => github.close());
  github.openIssue({ title: "Add a greeting", by: "outsider" });
  const token = github.jobToken(everyScope("write"));
  return { github, token, api: clientOf(github, token) };
}

async function expectRefusal(request, status, text = "") {
  await expect(request).rejects.toMatchObject({ status, message: expect.stringContaining(text) });
}

function remoteGit(cwd, token, ...args) {
  const header = `http.extraHeader=Authorization: basic ${btoa(`x-access-token:${token}`)}`;
  const env = { ...cleanEnv, GIT_TERMINAL_PROMPT: "0", GIT_CONFIG_NOSYSTEM: "1" };
  return execa("git", ["-c", header, ...args], { cwd, env, extendEnv: false, all: true, reject: false });
}

async function cloneWith(github, token, files) {
  const dir = tempDir();
  await remoteGit(dir, token, "clone", github.cloneUrl, ".");
  const sha = commitFiles(dir, files);
  const push = (as, ...branches) =>
    remoteGit(dir, as, "push", "--atomic", "origin", ...branches.map((branch) => `HEAD:refs/heads/${branch}`));
  return { dir, sha, push };
}

describe("git", () => {
  test("a push needs a live token with write access to contents", async () => {
    const { github, token } = await start();
    const { sha, push } = await cloneWith(github, token, { "a.txt": "a" });
    expect((await push("unknown", "topic")).failed).toBe(true);
    expect((await push(github.jobToken({ contents: "read" }), "topic")).all).toContain("403");
    expect((await push(github.tokenFor("outsider"), "topic")).all).toContain("denied to outsider");
    await push(token, "topic");
    expect(github.git("rev-parse", "topic")).toBe(sha);
    expect(github.requests).toEqual([]);
  });

  test("a person may change a workflow, and a job may not", async () => {
    const { github, token } = await start();
    const { push } = await cloneWith(github, token, { ".github/workflows/step.yml": null });
    expect((await push(token, "topic")).all).toContain(
      "(refusing to allow a GitHub App to create or update workflow `.github/workflows/step.yml` without `workflows` permission)",
    );
    expect((await push(github.tokenFor("maintainer"), "topic")).failed).toBe(false);
  });

  test("a rule refuses the whole of an atomic push until it is lifted", async () => {
    const { github, token } = await start();
    const { push } = await cloneWith(github, token, { "a.txt": "a" });
    const lift = github.refusePushes("dg/work/*");
    const { all } = await push(token, "dg/board/1-1", "dg/work/1-1");
    expect(all).toContain("remote: error: GH013: Repository rule violations found for refs/heads/dg/work/1-1.");
    expect(all).toContain("dg/work/1-1 (push declined due to repository rule violations)");
    expect(github.git("branch", "--list", "dg/*")).toBe("");
    lift();
    expect((await push(token, "dg/board/1-1", "dg/work/1-1")).failed).toBe(false);
  });

  test("any ref may be pushed, and a commit is fetched only while a ref leads to it", async () => {
    const { github, token } = await start();
    const { dir, sha } = await cloneWith(github, token, { "a.txt": "a" });
    async function fetches(what) {
      const empty = tempDir();
      git(empty, "init", "--quiet");
      return !(await remoteGit(empty, token, "fetch", github.cloneUrl, what)).failed;
    }
    await remoteGit(dir, token, "push", "origin", "HEAD:refs/dg/kept");
    expect([await fetches("refs/dg/kept"), await fetches(sha)]).toEqual([true, true]);
    await remoteGit(dir, token, "push", "origin", ":refs/dg/kept");
    expect(await fetches(sha)).toBe(false);
  });

  test("a job can be cut off between an effect and its next request", async () => {
    const { github, token, api } = await start();
    const { push } = await cloneWith(github, token, { "a.txt": "a" });
    const effects = [];
    github.onEffect(async (effect) => {
      effects.push({ ...effect, comments: github.comments(1).length });
      if (effect.kind === "rest") github.revoke(effect.token);
    });
    github.refusePushes("refused");
    await push(token, "refused");
    await push(github.tokenFor("maintainer"), "theirs");
    await push(token, "one", "two");
    await api.issues.get(issue);
    await expectRefusal(api.issues.createComment({ ...issue, body: "" }), 422);
    await api.issues.createComment({ ...issue, body: "Hello" });
    await expectRefusal(api.issues.get(issue), 401);
    expect((await push(token, "three")).failed).toBe(true);
    expect(effects).toEqual([
      { kind: "push", token, description: "push refs/heads/one refs/heads/two", comments: 0 },
      { kind: "rest", token, description: "POST /repos/acme/demo/issues/1/comments", comments: 1 },
    ]);
  });

  test("a repository given as `from` keeps its history", async () => {
    const from = tempDir();
    git(from, "init", "--quiet");
    const first = commitFiles(from, { "a.txt": "a" });
    const { github } = await start({ from });
    expect(github.git("rev-parse", "main^")).toBe(first);
  });
});

describe("REST", () => {
  test("serves files and permissions, and nothing that it does not know", async () => {
    const { github, api } = await start({ users: { maintainer: "maintain", outsider: "triage" } });
    github.commit({ "docs/a b.md": "new" }, { branch: "topic/one" });
    const { data } = await api.repos.getContent({ ...repo, path: "README.md" });
    expect(Buffer.from(data.content, data.encoding).toString()).toBe("héllo\n");
    const raw = { ...repo, path: "docs/a b.md", mediaType: { format: "raw" } };
    expect((await api.repos.getContent({ ...raw, ref: "topic/one" })).data).toBe("new");
    await expectRefusal(api.repos.getContent(raw), 404);

    const access = async (username) => (await api.repos.getCollaboratorPermissionLevel({ ...repo, username })).data;
    expect(await access("Maintainer")).toMatchObject({ permission: "write", role_name: "maintain" });
    expect(await access("outsider")).toMatchObject({ permission: "read", role_name: "triage" });
    await expectRefusal(access("nobody"), 404);
    expect((await api.repos.get(repo)).data.default_branch).toBe("main");
    await expectRefusal(api.repos.listReleases(repo), 404);
  });

  test("pages comments, filters them by their last edit, and limits their size", async () => {
    const { github, api } = await start();
    for (let count = 0; count < 101; count++) await api.issues.createComment({ ...issue, body: `${count}` });
    expect((await api.issues.listComments({ ...issue, per_page: 500 })).data).toHaveLength(100);
    const all = await api.paginate(api.issues.listComments, issue);
    expect(all.map(({ body }) => Number(body))).toEqual([...Array(101).keys()]);

    github.advance(60);
    const { data: edited } = await api.issues.updateComment({ ...repo, comment_id: all[0].id, body: "edited" });
    expect(edited.updated_at).toMatch(/:\d\dZ$/);
    expect((await api.issues.listComments({ ...issue, since: edited.updated_at })).data).toEqual([edited]);
    await expectRefusal(api.issues.createComment({ ...issue, body: "x".repeat(65_537) }), 422, "too long");

    const react = () => api.reactions.createForIssueComment({ ...repo, comment_id: edited.id, content: "eyes" });
    expect([(await react()).status, (await react()).status]).toEqual([201, 200]);
  });

  test("lists the whole repository's issues and comments", async () => {
    const { github, api } = await start();
    github.comment(1, "maintainer", "Old");
    github.advance(60);
    const { number, created_at: since } = github.openPull({
      title: "Greet",
      body: "Fixes #1",
      files: { "a.txt": "a" },
    });
    github.comment(number, "maintainer", "New");
    github.deleteComment(github.comment(1, "maintainer", "Deleted").id);
    expect((await api.issues.listCommentsForRepo({ ...repo, since })).data).toMatchObject([{ body: "New" }]);

    const numbers = async (filter) =>
      (await api.issues.listForRepo({ ...repo, ...filter })).data.map((each) => each.number);
    github.label(1, "maintainer", "dg:done");
    expect(await numbers({})).toEqual([2, 1]);
    expect(await numbers({ labels: "dg:done,dg:running" })).toEqual([]);
    github.mergePull(number);
    expect(await numbers({})).toEqual([]);
    expect(await numbers({ labels: "DG:done", state: "closed" })).toEqual([1]);
  });

  test("records who changed a label", async () => {
    const { github, api } = await start();
    github.label(1, "maintainer", "dg:plan");
    await api.issues.addLabels({ ...issue, labels: ["DG:plan", "dg:running"] });
    await api.issues.removeLabel({ ...issue, name: "dg:plan" });
    await expectRefusal(api.issues.removeLabel({ ...issue, name: "dg:plan" }), 404, "Label does not exist");
    expect(github.labels(1)).toEqual(["dg:running"]);
    const { data } = await api.issues.listEvents(issue);
    expect(data.map(({ actor, event, label }) => `${actor.login} ${event} ${label.name}`)).toEqual([
      "maintainer labeled dg:plan",
      "github-actions[bot] labeled dg:running",
      "github-actions[bot] unlabeled dg:plan",
    ]);
  });

  test("combines statuses and refuses those that GitHub refuses", async () => {
    const { github, api } = await start();
    const sha = github.git("rev-parse", "main");
    const post = (fields) =>
      api.repos.createCommitStatus({ ...repo, sha, context: "gate", state: "success", ...fields });
    const combined = async () => (await api.repos.getCombinedStatusForRef({ ...repo, ref: sha })).data;
    expect(await combined()).toMatchObject({ state: "pending", statuses: [] });
    await post({ state: "failure" });
    await post({ context: "Gate", description: "é".repeat(140) });
    expect(await combined()).toMatchObject({ state: "success", total_count: 1 });
    const { data } = await api.repos.listCommitStatusesForRef({ ...repo, ref: "main" });
    expect(data.map(({ state }) => state)).toEqual(["success", "failure"]);
    expect(github.statuses(sha)).toEqual([data[0]]);
    await expectRefusal(post({ description: "x".repeat(141) }), 422, "too long");
    await expectRefusal(post({ description: "🎉" }), 422, "4-byte");
    await expectRefusal(post({ sha: "1".repeat(40) }), 422, "No commit");
  });

  test("opens a pull request only when GitHub would", async () => {
    const { github, api } = await start({ allowPullRequests: false });
    await expectRefusal(api.pulls.create(pull), 403, "not permitted to create or approve pull requests");
    github.allowPullRequests(true);
    await expectRefusal(api.pulls.create(pull), 422, '"field":"head"');
    github.git("branch", pull.head);
    await expectRefusal(api.pulls.create(pull), 422, "No commits between");
    github.commit({ "a.txt": "a" }, { branch: pull.head });
    await expectRefusal(api.pulls.create({ ...pull, title: "x".repeat(257) }), 422, "too long");
    await api.pulls.create(pull);
    await expectRefusal(api.pulls.create(pull), 422, "already exists");

    const sha = github.commit({ "a.txt": "b" }, { branch: pull.head });
    await api.pulls.update({ ...repo, pull_number: 2, body: "Report", state: "closed" });
    const list = async (filter) => (await api.pulls.list({ ...repo, ...filter })).data;
    expect(await list({})).toEqual([]);
    expect(await list({ state: "all", head: "acme:other" })).toEqual([]);
    expect(await list({ state: "all", head: `acme:${pull.head}` })).toMatchObject([{ body: "Report", head: { sha } }]);
  });

  test("all jobs share one rate limit, which resets", async () => {
    const { github, api } = await start({ rateLimit: 1 });
    expect((await api.repos.get(repo)).headers["x-ratelimit-remaining"]).toBe("0");
    await expectRefusal(clientOf(github, github.jobToken({})).repos.get(repo), 403, "rate limit");
    github.advance(3600);
    expect((await api.repos.get(repo)).status).toBe(200);
  });

  test("an injected fault strikes once, before or after the request takes effect", async () => {
    const { github, api } = await start();
    const say = (body) => api.issues.createComment({ ...issue, body });
    github.failNext("/issues/1/comments", 500);
    github.failNext(/^POST .*comments$/, 502, { applied: true });
    await expectRefusal(say("lost"), 500);
    await expectRefusal(say("kept"), 502);
    await say("fine");
    expect(github.comments(1).map(({ body }) => body)).toEqual(["kept", "fine"]);
    expect(github.requests.map(({ status }) => status)).toEqual([500, 502, 201]);
  });
});

describe("workflow runs", () => {
  test("a job's comment starts nothing, and the runs of its pull request are held", async () => {
    const { github, api } = await start();
    const head_sha = github.commit({ "a.txt": "a" }, { branch: pull.head });
    await api.issues.createComment({ ...issue, body: "Hello" });
    await api.pulls.create(pull);
    expect(github.queue).toEqual([]);
    const runsOn = async (sha) => (await api.actions.listWorkflowRunsForRepo({ ...repo, head_sha: sha })).data;
    expect((await runsOn(head_sha)).workflow_runs).toMatchObject([{ conclusion: "action_required" }]);
    expect((await runsOn(github.git("rev-parse", "main"))).total_count).toBe(0);
  });

  test("a dispatch takes a branch and declared inputs, and its run can be followed", async () => {
    const { github, api } = await start();
    const send = (fields) => api.actions.createWorkflowDispatch({ ...dispatch, ...fields });
    await expectRefusal(send({ workflow_id: "none.yml" }), 404);
    await expectRefusal(send({ workflow_id: "events.yml" }), 422, "trigger");
    await expectRefusal(send({ ref: github.git("rev-parse", "main") }), 422, "No ref found");
    await expectRefusal(send({ inputs: { step: "plan", other: "x" } }), 422, "Unexpected inputs");
    await expectRefusal(send({ inputs: {} }), 422, "Required input");
    expect((await send({})).status).toBe(204);
    expect(github.drop().conclusion).toBe("cancelled");

    const run_id = (await send({ return_run_details: true })).data.workflow_run_id;
    const status = async () => (await api.actions.getWorkflowRun({ ...repo, run_id })).data.status;
    expect(await status()).toBe("queued");
    github.duplicate();
    const jobs = await github.drain(async () => ({ conclusion: "success", log: await status() }));
    expect(jobs.map((job) => job.log)).toEqual(["in_progress", "completed"]);
  });

  test("a job's token has its workflow's permissions and dies with the job", async () => {
    const { github } = await start();
    github.comment(1, "maintainer", "Hello");
    let api;
    await github.runNext(async ({ token }) => {
      api = clientOf(github, token);
      await api.issues.createComment({ ...issue, body: "Allowed" });
      await expectRefusal(api.actions.createWorkflowDispatch(dispatch), 403, "not accessible by integration");
      return { conclusion: "success" };
    });
    await expectRefusal(api.issues.get(issue), 401, "Bad credentials");
  });

  test("a killed job ends its run", async () => {
    const { github, token } = await start();
    github.commit({
      "action/action.yml": "runs: { using: node24, main: main.mjs }",
      "action/main.mjs": `await fetch(process.env.GITHUB_API_URL + "/repos/acme/demo", { headers: { authorization: "token ${token}" } });
        setInterval(() => {}, 1000);`,
    });
    github.comment(1, "maintainer", "Hello");
    const executor = nodeExecutor();
    const job = github.runNext(executor);
    await expect.poll(() => github.requests, { timeout: 60_000 }).toHaveLength(1);
    executor.kill();
    expect((await job).conclusion).toBe("cancelled");
    expect(github.runs).toMatchObject([{ status: "completed", conclusion: "cancelled" }]);
  });

  test("act's guard refuses any interface but loopback", () => {
    const lo = [{ internal: true }];
    expect(() => assertLoopbackOnly({ lo })).not.toThrow();
    expect(() => assertLoopbackOnly({ lo, eth0: [{ internal: false }] })).toThrow("eth0");
  });
});
