import { commentShape, issueShape, labelShape, userShape } from "../shapes.js";
import { addComment, addLabels, editComment, editThread, openThread, removeLabel, setMilestone } from "../threads.js";
import { authorize, invalid, sameName } from "../world.js";

const REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];

function reach(actor, issue, level) {
  authorize(actor, issue.pull ? "pull-requests" : "issues", level);
  return issue;
}

/** A person may comment and react wherever they can read. */
const levelToSpeak = (actor) => (actor.isJob || actor.app ? "write" : "read");
const levelToLabel = (actor) => (actor.role === "triage" ? "read" : "write");
const labelsOf = (world, issue) => issue.labels.map((name) => labelShape(world, name));

function commentFor(world, { actor, params }, level) {
  const comment = world.comment(params.id);
  reach(actor, comment.issue, level);
  return comment;
}

const issueFor = (world, { actor, params }, level) => reach(actor, world.issue(params.number), level);

function changedSince(items, { since = "1970-01-01T00:00:00Z" }) {
  if (Number.isNaN(Date.parse(since))) throw invalid("Issue", "since");
  return items.filter((item) => Date.parse(item.updated_at) >= Date.parse(since));
}

function sorted(items, sort, direction) {
  const field = sort === "updated" ? "updated_at" : "created_at";
  const ascending = items.toSorted((a, b) => a[field].localeCompare(b[field]) || a.id - b.id);
  return direction === "asc" ? ascending : ascending.reverse();
}

export const issueRoutes = {
  "GET /issues"(world, { actor, query, page }) {
    authorize(actor, "issues", "read");
    const { state = "open", labels = "", sort, direction } = query;
    const wanted = labels.split(",").filter(Boolean);
    const issues = changedSince(world.present, query)
      .filter((issue) => state === "all" || issue.state === state)
      .filter((issue) => wanted.every((name) => issue.labels.some((label) => sameName(label, name))));
    return { body: page(sorted(issues, sort, direction)).map((issue) => issueShape(world, issue)) };
  },

  "POST /issues"(world, { actor, body }) {
    authorize(actor, "issues", levelToSpeak(actor));
    return { status: 201, body: issueShape(world, openThread(world, actor, { title: body.title, body: body.body })) };
  },

  "GET /issues/comments"(world, { actor, query, page }) {
    authorize(actor, "issues", "read");
    const comments = changedSince(
      world.present.flatMap((issue) => issue.comments),
      query,
    );
    // Without `sort`, the direction is ignored.
    const direction = query.sort ? (query.direction ?? "desc") : "asc";
    return { body: page(sorted(comments, query.sort, direction)).map((comment) => commentShape(world, comment)) };
  },

  "GET /issues/comments/:id": (world, request) => ({ body: commentShape(world, commentFor(world, request, "read")) }),

  "PATCH /issues/comments/:id"(world, { actor, params, body }) {
    const comment = world.comment(params.id);
    reach(actor, comment.issue, comment.author === actor.login ? levelToSpeak(actor) : "write");
    return { body: editComment(world, actor, comment, body.body) };
  },

  "GET /issues/comments/:id/reactions": (world, request) => ({
    body: request.page(commentFor(world, request, "read").reactions),
  }),

  "POST /issues/comments/:id/reactions"(world, request) {
    const { actor, body } = request;
    const { reactions } = commentFor(world, request, levelToSpeak(actor));
    if (!REACTIONS.includes(body.content)) throw invalid("Reaction", "content");
    const known = reactions.find(({ user, content }) => user.login === actor.login && content === body.content);
    if (known) return { body: known };
    const user = userShape(world, actor.login);
    reactions.push({ id: world.nextId(), user, content: body.content, created_at: world.now() });
    return { status: 201, body: reactions.at(-1) };
  },

  "GET /issues/:number"(world, request) {
    const issue = issueFor(world, request, "read");
    const closed_by = issue.events.findLast(({ event }) => event === "closed")?.actor ?? null;
    return { body: { ...issueShape(world, issue), closed_by } };
  },

  "PATCH /issues/:number"(world, request) {
    const { actor, body } = request;
    const issue = issueFor(world, request, levelToLabel(actor));
    if (body.milestone !== undefined) setMilestone(world, actor, issue, body.milestone);
    // These replace the labels that it has.
    const names = body.labels?.map((label) => label?.name ?? label) ?? issue.labels;
    for (const name of issue.labels.filter((has) => !names.some((name) => sameName(has, name))))
      removeLabel(world, actor, issue, name);
    addLabels(world, actor, issue, names);
    editThread(world, actor, issue, body);
    return { body: issueShape(world, issue) };
  },

  "GET /issues/:number/events": (world, request) => ({ body: request.page(issueFor(world, request, "read").events) }),

  "GET /issues/:number/comments"(world, request) {
    const comments = changedSince(issueFor(world, request, "read").comments, request.query);
    return { body: request.page(comments).map((comment) => commentShape(world, comment)) };
  },

  "POST /issues/:number/comments"(world, request) {
    const issue = issueFor(world, request, levelToSpeak(request.actor));
    return { status: 201, body: addComment(world, request.actor, issue, request.body.body) };
  },

  "GET /issues/:number/labels": (world, request) => ({
    body: request.page(labelsOf(world, issueFor(world, request, "read"))),
  }),

  "POST /issues/:number/labels"(world, request) {
    const issue = issueFor(world, request, levelToLabel(request.actor));
    const labels = request.body.labels ?? request.body;
    if (!Array.isArray(labels) || !labels.length) throw invalid("Label", "labels");
    const names = labels.map((label) => label?.name ?? label);
    addLabels(world, request.actor, issue, names);
    return { body: labelsOf(world, issue) };
  },

  "DELETE /issues/:number/labels/:name"(world, request) {
    const issue = issueFor(world, request, levelToLabel(request.actor));
    removeLabel(world, request.actor, issue, request.params.name);
    return { body: labelsOf(world, issue) };
  },
};
