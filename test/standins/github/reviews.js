import { announce } from "./runs.js";
import { pullShape, reviewCommentShape, reviewShape } from "./shapes.js";
import { BODY_LIMIT, checkText, notFound, Refusal } from "./world.js";

const unprocessable = (reason) => new Refusal(422, "Unprocessable Entity", { errors: [reason] });
const checkComment = (body) => checkText("PullRequestReviewComment", "body", body, BODY_LIMIT, { required: true });

function commentIn(world, review, body) {
  return { id: world.nextId(), author: review.author, body, review: review.id, created_at: world.now() };
}

/** A range lies in one hunk, and is longer than one line. */
function checkPlace({ repository }, pull, commit, { path, line, start_line, side = "RIGHT", start_side }) {
  if (start_line !== undefined && (start_line >= line || !start_side))
    throw unprocessable("Pull request review thread start line must precede the end line, and have a side");
  const hunks = repository.hunksOf(pull.base.sha, commit, path);
  const holds = (hunk, on, at) => at >= hunk[on].start && at < hunk[on].start + hunk[on].count;
  if (!hunks.some((hunk) => holds(hunk, side, line) && holds(hunk, start_side ?? side, start_line ?? line)))
    throw unprocessable("Line could not be resolved");
}

function newReview(
  world,
  actor,
  { pull },
  { commit_id = pull.head.sha, body = "", state = "COMMENTED", pendingSince },
) {
  const times = { pendingSince, submitted_at: world.now() };
  pull.reviews.push({ id: world.nextId(), author: actor.login, body, state, commit_id, ...times });
  return pull.reviews.at(-1);
}

/** A review is announced, and so is each of its comments. */
function announceReview(world, actor, issue, review, threads) {
  issue.updated_at = world.now();
  const { merged, comments, ...pull_request } = pullShape(world, issue);
  const shape = { ...reviewShape(world, issue, review), body: review.body || null, state: review.state.toLowerCase() };
  announce(world, actor, "pull_request_review", { action: "submitted", review: shape, pull_request });
  for (const thread of threads) {
    const comment = reviewCommentShape(world, issue, thread, thread.comments.at(-1));
    announce(world, actor, "pull_request_review_comment", { action: "created", comment, pull_request });
  }
}

/** One comment outside the diff refuses the whole review. */
export function addReview(world, actor, issue, { comments = [], ...fields }) {
  const { pull } = issue;
  const { commit_id = pull.head.sha } = fields;
  checkText("PullRequestReview", "body", fields.body, BODY_LIMIT);
  if (world.repository.commitOf(commit_id) !== commit_id)
    throw unprocessable("The commitOID is not part of the pull request");
  for (const comment of comments) {
    checkComment(comment.body);
    checkPlace(world, pull, commit_id, comment);
  }
  const review = newReview(world, actor, issue, fields);
  const threads = comments.map(({ body, side = "RIGHT", ...place }) => {
    const first = commentIn(world, review, body);
    return { id: first.id, ...place, side, commit: commit_id, resolved: false, comments: [first] };
  });
  pull.threads.push(...threads);
  announceReview(world, actor, issue, review, threads);
  return review;
}

export function threadOf({ pull }, id) {
  const thread = pull.threads.find((each) => each.id === Number(id));
  if (!thread) throw notFound();
  return thread;
}

/** GitHub wraps each reply in a review with no body. */
export function replyTo(world, actor, issue, id, body) {
  const thread = threadOf(issue, id);
  checkComment(body);
  const review = newReview(world, actor, issue, {});
  thread.comments.push(commentIn(world, review, body));
  announceReview(world, actor, issue, review, [thread]);
  return thread;
}

/** Changes a review's summary or an inline comment. */
export function editRemark(world, { pull }, id, changes) {
  const remark = [...pull.reviews, ...pull.threads.flatMap(({ comments }) => comments)].find((each) => each.id === id);
  Object.assign(remark, changes, "body" in changes && { lastEditedAt: world.now() });
}
