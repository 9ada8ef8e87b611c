import { BODY_LIMIT, checkText, notFound, Refusal } from "./world.js";

const unprocessable = (reason) => new Refusal(422, "Unprocessable Entity", { errors: [reason] });
const checkComment = (body) => checkText("PullRequestReviewComment", "body", body, BODY_LIMIT, { required: true });

function commentIn(world, review, body) {
  return { id: world.nextId(), author: review.author, body, review: review.id, created_at: world.now() };
}

/** One comment outside the diff refuses the whole review. */
export function addReview(world, actor, { pull }, { commit_id = pull.head.sha, body = "", comments = [] }) {
  const { repository } = world;
  checkText("PullRequestReview", "body", body, BODY_LIMIT);
  if (repository.commitOf(commit_id) !== commit_id)
    throw unprocessable("The commitOID is not part of the pull request");
  for (const { path, line, body } of comments) {
    checkComment(body);
    if (!repository.isInDiff(pull.base.sha, commit_id, path, line)) throw unprocessable("Line could not be resolved");
  }
  const review = { id: world.nextId(), author: actor.login, body, commit_id, submitted_at: world.now() };
  pull.reviews.push(review);
  for (const { path, line, body } of comments) {
    const first = commentIn(world, review, body);
    pull.threads.push({ id: first.id, path, line, resolved: false, comments: [first] });
  }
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
  thread.comments.push(commentIn(world, addReview(world, actor, issue, {}), body));
  return thread;
}
