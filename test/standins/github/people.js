import { enqueue } from "./merge-queue.js";
import {
  commitAs,
  commitInFork,
  deleteBranch,
  mergePull,
  openPull,
  renameBranch,
  reopenPull,
  retarget,
  updateBranch,
} from "./pulls.js";
import { addReview, editRemark, replyTo, threadOf } from "./reviews.js";
import { issueShape, pullShape, reviewCommentShape, reviewShape } from "./shapes.js";
import {
  addComment,
  addLabels,
  deleteComment,
  deleteIssue,
  editComment,
  editThread,
  openThread,
  removeLabel,
  setMilestone,
  setReviewers,
  transferIssue,
} from "./threads.js";

/** What people do in the browser. None of it counts as a request. Anyone may label, as an issue template lets them. */
export function peopleOf(world) {
  // A branch is pushed before it is proposed.
  const forkOf = (fork) => ({ fork, pushedAt: new Date(Date.parse(world.now()) - 60_000).toISOString() });
  return {
    openIssue({ title, body, by = "maintainer" }) {
      return issueShape(world, openThread(world, world.person(by), { title, body }));
    },
    /** Changes `title`, `body` or `state`, as the author unless `by` is given. */
    editIssue(number, { by, ...changes }) {
      const issue = world.issue(number);
      editThread(world, world.person(by ?? issue.author), issue, changes);
    },
    /** Makes the milestone if there is none of that title. Without a title, it takes the milestone off. */
    setMilestone(number, title, by = "maintainer") {
      if (title && !world.milestones.includes(title)) world.milestones.push(title);
      setMilestone(world, world.person(by), world.issue(number), title ? world.milestones.indexOf(title) + 1 : null);
    },
    setReviewers: (number, logins, by = "maintainer") =>
      setReviewers(world, world.person(by), world.pull(number), logins),
    transferIssue: (number, { readable = false } = {}) =>
      transferIssue(world, world.person("maintainer"), world.issue(number), readable),
    deleteIssue: (number) => deleteIssue(world, world.person("maintainer"), world.issue(number)),
    comment: (number, by, body) => addComment(world, world.person(by), world.issue(number), body),
    editComment(id, body, by) {
      const comment = world.comment(id);
      return editComment(world, world.person(by ?? comment.author), comment, body);
    },
    deleteComment: (id, by = "maintainer") => deleteComment(world, world.person(by), world.comment(id)),
    /** Commits `files` to a new branch, in the author's fork or in the repository, and proposes it. */
    openPull({ by = "maintainer", title, body, files, fork = false, branch = `topic-${world.issues.length + 1}` }) {
      const actor = world.person(by);
      const { repository, defaultBranch } = world;
      const sha = fork
        ? repository.commit(defaultBranch, files, title, `refs/pull/${world.issues.length + 1}/head`)
        : commitAs(world, actor, branch, files, title);
      const head = { ref: branch, sha, ...(fork && forkOf(actor.login)) };
      const base = { ref: defaultBranch, sha: repository.branch(defaultBranch) };
      return pullShape(world, openPull(world, actor, { title, body, head, base }));
    },
    /** Proposes a commit that exists, from a new branch or from the author's fork. */
    propose(sha, { by = "maintainer", fork = false, branch = `topic-${world.issues.length + 1}`, base } = {}) {
      const { repository, defaultBranch } = world;
      if (!fork) repository.git("update-ref", `refs/heads/${branch}`, sha);
      const head = { ref: branch, sha, ...(fork && forkOf(by)) };
      const to = { ref: base ?? defaultBranch, sha: repository.branch(base ?? defaultBranch) };
      return pullShape(world, openPull(world, world.person(by), { title: "Change", head, base: to }));
    },
    commitInFork: (number, files) =>
      commitInFork(world, world.person(world.pull(number).author), world.pull(number), files),
    retarget: (number, base, by = "maintainer") => retarget(world, world.person(by), world.pull(number), base),
    enqueue: (number, by = "maintainer") => enqueue(world, world.person(by), world.pull(number)),
    /** Puts rules on the branches that `include` names. Returns the ruleset. */
    addRuleset(include, ...rules) {
      const conditions = { ref_name: { include: [include], exclude: [] } };
      world.rulesets.push({
        id: world.nextId(),
        name: "Rules",
        target: "branch",
        enforcement: "active",
        conditions,
        rules,
      });
      return world.rulesets.at(-1);
    },
    closePull: (number, by = "maintainer") =>
      editThread(world, world.person(by), world.pull(number), { state: "closed" }),
    reopenPull: (number, by = "maintainer") => reopenPull(world, world.person(by), world.pull(number)),
    renameBranch: (from, to) => renameBranch(world, world.person("maintainer"), from, to),
    /** Returns the base branch's new head. */
    mergePull: (number, by = "maintainer", method = "merge") =>
      mergePull(world, world.person(by), world.pull(number), { method }),
    updateBranch: (number, by = "maintainer") => updateBranch(world, world.person(by), world.pull(number)),
    /** Submits a review with a `body`, a `state`, and `comments` as REST takes them. */
    review(number, by, fields) {
      const issue = world.pull(number);
      return reviewShape(world, issue, addReview(world, world.person(by), issue, fields));
    },
    /** Changes the `body` of a review or of an inline comment, or a review's `state`. */
    editReview: (number, id, changes) => editRemark(world, world.pull(number), id, changes),
    deleteThread(number, id) {
      const issue = world.pull(number);
      issue.pull.threads.splice(issue.pull.threads.indexOf(threadOf(issue, id)), 1);
    },
    /** Starts a thread at `path` and `line`, or answers the one whose first comment is `inReplyTo`. */
    reviewComment(number, by, { inReplyTo, ...comment }) {
      const [actor, issue] = [world.person(by), world.pull(number)];
      if (inReplyTo) replyTo(world, actor, issue, inReplyTo, comment.body);
      else addReview(world, actor, issue, { comments: [comment] });
      const thread = inReplyTo ? threadOf(issue, inReplyTo) : issue.pull.threads.at(-1);
      return reviewCommentShape(world, issue, thread, thread.comments.at(-1));
    },
    resolveThread(number, id) {
      threadOf(world.pull(number), id).resolved = true;
    },
    deleteBranch: (branch, by = "maintainer") => deleteBranch(world, world.person(by), branch),
    label: (number, by, name) => addLabels(world, world.person(by), world.issue(number), [name]),
    unlabel: (number, by, name) => removeLabel(world, world.person(by), world.issue(number), name),
    tokenFor: (login) => world.issueToken(world.person(login)),
  };
}
