// What can happen to a pull request and its branches, whether through git, through REST or at a person's hand.
import { NO_COMMIT } from "./repository.js";
import { enforceOnMerge } from "./rules.js";
import { announcePush } from "./runs.js";
import { announceIssue, editThread, openThread, record } from "./threads.js";
import { Refusal } from "./world.js";

export const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;
const METHODS = { merge: "Merge commits", squash: "Squash merges", rebase: "Rebase merges" };

const headRef = (number) => `refs/pull/${number}/head`;

export function openPull(world, actor, { title, body, head, base, draft }) {
  const pull = { head, base, draft: Boolean(draft), merged: null, reviews: [], threads: [], baseChanges: [] };
  const issue = openThread(world, actor, { title, body, pull });
  world.repository.git("update-ref", headRef(issue.number), head.sha);
  return issue;
}

/** Takes `{ref, before, after}` for each ref that moved. An open pull request follows its branch, and closes with it. */
export function followPushes(world, actor, updates) {
  for (const update of updates) {
    announcePush(world, actor, update);
    const follows = ({ state, pull: { head } }) =>
      state === "open" && !head.fork && `refs/heads/${head.ref}` === update.ref;
    for (const issue of world.pulls.filter(follows)) {
      const { head, base } = issue.pull;
      const sha = world.repository.branch(head.ref);
      if (!sha) editThread(world, actor, issue, { state: "closed" });
      else if (sha !== head.sha) {
        const before = head.sha;
        head.sha = sha;
        base.sha = world.repository.branch(base.ref);
        world.repository.git("update-ref", headRef(issue.number), sha);
        announceIssue(world, actor, issue, "synchronize", { before, after: sha });
      }
    }
  }
}

function moveBranch(world, actor, branch, move) {
  const before = world.repository.branch(branch) ?? NO_COMMIT;
  const after = move();
  followPushes(world, actor, [{ ref: `refs/heads/${branch}`, before, after }]);
  return after;
}

export function commitAs(world, actor, branch, files, message) {
  return moveBranch(world, actor, branch, () => world.repository.commit(branch, files, message));
}

/** The button "Update branch", which merges the base in. */
export function updateBranch(world, actor, { pull: { head, base } }) {
  const message = `Merge branch '${base.ref}' into ${head.ref}`;
  return moveBranch(world, actor, head.ref, () => {
    const merged = world.repository.merge(head.ref, `refs/heads/${base.ref}`, "merge", message);
    if (!merged) throw new Refusal(422, "merge conflict between base and head");
    return merged;
  });
}

export function commitInFork(world, actor, issue, files) {
  const { head } = issue.pull;
  const before = head.sha;
  head.sha = world.repository.commit(world.defaultBranch, files, "Change", headRef(issue.number), before);
  head.pushedAt = world.now();
  announceIssue(world, actor, issue, "synchronize", { before, after: head.sha });
  return head.sha;
}

export function retarget(world, actor, issue, ref) {
  const { base } = issue.pull;
  issue.pull.base = { ref, sha: world.repository.branch(ref) };
  record(world, actor, issue, "base_ref_changed");
  issue.pull.baseChanges.push({ createdAt: world.now(), previousRefName: base.ref });
  announceIssue(world, actor, issue, "edited", {
    changes: { base: { ref: { from: base.ref }, sha: { from: base.sha } } },
  });
}

/** Open pull requests follow their base, and close with their head. The API redirects the old name, and git does not. */
export function renameBranch(world, actor, from, to) {
  const { repository } = world;
  repository.git("branch", "--move", from, to);
  world.renamed.set(from, to);
  if (world.defaultBranch === from) for (const holder of [world, repository]) holder.defaultBranch = to;
  for (const issue of world.pulls.filter(({ state }) => state === "open")) {
    const { head, base } = issue.pull;
    if (base.ref === from) retarget(world, actor, issue, to);
    else if (head.ref === from && !head.fork) editThread(world, actor, issue, { state: "closed" });
  }
}

/** A closed pull request does not follow its branch, and catches up when it is reopened. */
export function reopenPull(world, actor, issue) {
  const { head } = issue.pull;
  if (!head.fork) head.sha = world.repository.branch(head.ref);
  world.repository.git("update-ref", headRef(issue.number), head.sha);
  editThread(world, actor, issue, { state: "open" });
}

export function deleteBranch(world, actor, branch) {
  moveBranch(world, actor, branch, () => {
    world.repository.git("branch", "--delete", "--force", branch);
    return NO_COMMIT;
  });
}

export function mergePull(world, actor, issue, { sha, method, commit_title, commit_message = "" }) {
  const { number, title, pull } = issue;
  const unmergeable = new Refusal(405, "Pull Request is not mergeable");
  if (!METHODS[method]) throw new Refusal(422, "Invalid request.");
  if (issue.state !== "open") throw unmergeable;
  if (pull.draft) throw new Refusal(405, "Pull Request is still a draft");
  if (sha && sha !== pull.head.sha) throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  if (!world.mergeMethods.includes(method))
    throw new Refusal(405, `${METHODS[method]} are not allowed on this repository.`);
  enforceOnMerge(world, actor, pull);
  const messages = world.repository.git("log", "--format=%B", `refs/heads/${pull.base.ref}..${pull.head.sha}`);
  const merged = moveBranch(world, actor, pull.base.ref, () => {
    const head = world.repository.merge(
      pull.base.ref,
      headRef(number),
      method,
      `${commit_title ?? `${title} (#${number})`}\n\n${commit_message}`,
    );
    if (!head) throw unmergeable;
    return head;
  });
  pull.merged = { sha: merged, at: world.now() };
  editThread(world, actor, issue, { state: "closed" });
  if (pull.base.ref !== world.defaultBranch) return merged;
  for (const [, closed] of `${issue.body}\n${messages}\n${commit_message}`.matchAll(CLOSING)) {
    const target = world.issues[closed - 1];
    if (target && !target.pull && !target.gone) editThread(world, actor, target, { state: "closed" });
  }
  return merged;
}
