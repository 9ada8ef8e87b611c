import { addReview, replyTo } from "../reviews.js";
import { reviewCommentShape, reviewShape } from "../shapes.js";
import { checkText, invalid } from "../world.js";
import { pullFor } from "./pulls.js";

const pullToComment = (world, request) => pullFor(world, request, request.actor.isJob ? "write" : "read");

export const reviewRoutes = {
  "GET /pulls/:number/reviews"(world, request) {
    const issue = pullFor(world, request, "read");
    return { body: request.page(issue.pull.reviews).map((review) => reviewShape(world, issue, review)) };
  },

  "POST /pulls/:number/reviews"(world, request) {
    const { actor, body } = request;
    const issue = pullToComment(world, request);
    if (body.event !== "COMMENT") throw invalid("PullRequestReview", "event", "the stand-in takes only COMMENT");
    checkText("PullRequestReview", "body", body.body, Infinity, { required: true });
    return { body: reviewShape(world, issue, addReview(world, actor, issue, body)) };
  },

  "GET /pulls/:number/comments"(world, request) {
    const issue = pullFor(world, request, "read");
    const comments = issue.pull.threads.flatMap((thread) =>
      thread.comments.map((comment) => reviewCommentShape(world, issue, thread, comment)),
    );
    return { body: request.page(comments.sort((a, b) => a.id - b.id)) };
  },

  "POST /pulls/:number/comments/:id/replies"(world, request) {
    const issue = pullToComment(world, request);
    const thread = replyTo(world, request.actor, issue, request.params.id, request.body.body);
    return { status: 201, body: reviewCommentShape(world, issue, thread, thread.comments.at(-1)) };
  },
};
