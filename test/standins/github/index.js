import { attach } from "./attachments.js";
import { ciRun } from "./ci.js";
import { peopleOf } from "./people.js";
import { commitAs } from "./pulls.js";
import { BareRepository } from "./repository.js";
import { latestStatuses, statusRoutes } from "./routes/statuses.js";
import { runnerOf } from "./runs.js";
import { commentShape, pullShape, reviewCommentShape, reviewShape } from "./shapes.js";
import { startSite } from "./site.js";
import { snapshotOf } from "./snapshot.js";
import { World } from "./world.js";

export { actExecutor } from "./act-executor.js";
export { inProcessExecutor } from "./in-process-executor.js";
export { runInLoopbackNamespace } from "./namespace.js";
export { nodeExecutor } from "./node-executor.js";

/**
 * Starts a GitHub with one private repository on loopback. It is served by this process, so a client that blocks the
 * event loop (`execFileSync`) gets no answer.
 *
 * The default branch holds the folders of `from`, laid over each other, and then `files`. If the first folder is a
 * git repository, its history is kept. `users` maps a login to admin, maintain, write, triage, read or none.
 * With a `site`, the repository joins that server's others.
 */
export async function startGitHub({
  site,
  dir,
  files = {},
  from = [],
  owner = "acme",
  name = "demo",
  defaultBranch = "main",
  users = { maintainer: "write", outsider: "read" },
  allowPullRequests = true,
  mergeMethods = ["merge", "squash", "rebase"],
  rateLimit = 1000,
}) {
  const repository = BareRepository.create(dir, defaultBranch, [from].flat(), files);
  site ??= await startSite();
  const { serverUrl } = site;
  const world = new World({
    site,
    repository,
    serverUrl,
    owner,
    name,
    defaultBranch,
    users,
    allowPullRequests,
    mergeMethods,
    rateLimit,
  });
  site.worlds.push(world);

  return {
    owner,
    name,
    get defaultBranch() {
      return world.defaultBranch;
    },
    serverUrl,
    apiUrl: world.apiUrl,
    cloneUrl: `${world.htmlUrl}.git`,
    gitDir: repository.dir,
    ...peopleOf(world),
    ...runnerOf(world),

    attach: (...file) => attach(world, ...file),
    /** Runs git in the bare repository. */
    git: (...args) => repository.git(...args),
    /** Commits `{path: content}` as a person would; null deletes. A new branch starts from the default one. */
    commit(changes, { branch = world.defaultBranch, by = "maintainer", message = "Change" } = {}) {
      return commitAs(world, world.person(by), branch, changes, message);
    },
    ciRun: (ref, options) => ciRun(world, repository.commitOf(ref), options),

    /** Posts passing statuses with a job's token, as any workflow that may write them can. */
    postStatuses(sha, contexts) {
      const actor = world.job({ statuses: "write" });
      for (const context of contexts) {
        const body = { state: "success", context, description: "Passed" };
        statusRoutes["POST /statuses/:sha"](world, { actor, params: { sha }, body });
      }
    },

    settings: world.settings,
    rulesets: world.rulesets,
    requests: world.requests,
    caches: site.cache.entries,
    comments: (number) => world.issue(number).comments.map((comment) => commentShape(world, comment)),
    labels: (number) => [...world.issue(number).labels],
    stateOf: (number) => world.issue(number).state,
    /** The newest status of each context. */
    statuses: (ref) => latestStatuses(world, repository.commitOf(ref)),
    reviews(number) {
      const issue = world.pull(number);
      return issue.pull.reviews.map((review) => reviewShape(world, issue, review));
    },
    /** A thread's `id` is that of its first comment. */
    threads(number) {
      const issue = world.pull(number);
      return issue.pull.threads.map((thread) => ({
        ...thread,
        comments: thread.comments.map((comment) => reviewCommentShape(world, issue, thread, comment)),
      }));
    },
    get pulls() {
      return world.pulls.map((pull) => pullShape(world, pull));
    },

    /** A job's token for a test that runs no workflow. It never expires. */
    jobToken: (permissions) => world.issueToken(world.job(permissions)),
    /** From now on each request with the token gets 401. One that has already taken effect is still answered. */
    revoke(token) {
      world.tokens.delete(token);
    },
    /**
     * Awaits `callback({kind, token, description})` when a job's push or REST write has taken effect, before it is
     * answered. Returns the function that stops this.
     */
    onEffect(callback) {
      world.effectListeners.add(callback);
      return () => world.effectListeners.delete(callback);
    },
    /** The setting "Allow GitHub Actions to create and approve pull requests". */
    allowPullRequests(allowed) {
      world.allowPullRequests = allowed;
    },
    /** Refuses pushes to branches that match a glob, as a ruleset does. Returns the function that lifts the rule. */
    refusePushes(pattern) {
      const rule = pattern.startsWith("refs/") ? pattern : `refs/heads/${pattern}`;
      world.refusedRefs.add(rule);
      return () => world.refusedRefs.delete(rule);
    },
    /**
     * Fails the next REST request whose "METHOD /path" holds the string or matches the pattern. With `applied` the
     * request takes effect first, as when an answer is lost.
     */
    failNext(match, status, { message = "Injected failure", headers = {}, applied = false } = {}) {
      world.faults.push({ match, status, message, headers, applied });
    },
    /** Answers that many pushes with 503, or with a fault that looks like a refusal: commit_refs, internal or workflow-timeout. */
    failPushes(count, fault = "outage") {
      world.pushFaults = Array(count).fill(fault);
    },
    /** Holds the next REST request that matches, as for `failNext`, until `callback` has settled. */
    beforeNext(match, callback) {
      world.interludes.push({ match, callback });
    },
    /** Leaves job tokens no request until `seconds` have passed. */
    spendRateLimit(seconds) {
      world.quotas.set(world.job({}).login, { used: rateLimit, reset: world.seconds() + seconds });
    },
    associations: world.associations,
    /** Filtered lists of workflow runs lack every run that begins from now on. */
    stallRunIndex() {
      world.indexedUpTo = world.nextId();
    },
    /** Moves GitHub's clock on. Without it, an edit in the second of creation leaves `updated_at` unchanged. */
    advance(seconds) {
      world.clockOffset += seconds;
    },
    /** Returns a function that puts GitHub back as it is now, with every job that is running now killed. */
    snapshot: () => snapshotOf(world),
    close: site.close,
  };
}
