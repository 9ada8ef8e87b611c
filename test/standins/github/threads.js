// What can happen to an issue or a pull request, whether through REST or at a person's hand.
import { announce } from "./runs.js";
import { commentShape, issueShape, labelShape, pullShape, repositoryShape, userShape } from "./shapes.js";
import { BODY_LIMIT, checkText, invalid, Refusal, sameName } from "./world.js";

const TITLE_LIMIT = 256;
const LABEL_LIMIT = 50;
const ELSEWHERE = "elsewhere";

function checkThread({ title, body }) {
  checkText("Issue", "title", title, TITLE_LIMIT, { required: true });
  checkText("Issue", "body", body, BODY_LIMIT);
}

export function announceIssue(world, actor, issue, action, details) {
  const subject = issue.pull
    ? { number: issue.number, pull_request: pullShape(world, issue) }
    : { issue: issueShape(world, issue) };
  announce(world, actor, issue.pull ? "pull_request" : "issues", { action, ...subject, ...details });
}

export function record(world, actor, issue, event, details) {
  issue.updated_at = world.now();
  const entry = { id: world.nextId(), event, actor: userShape(world, actor.login), created_at: issue.updated_at };
  issue.events.push({ ...entry, commit_id: null, ...details });
}

export function openThread(world, actor, { title, body, pull }) {
  checkThread({ title, body });
  const now = world.now();
  const issue = {
    id: world.nextId(),
    number: world.issues.length + 1,
    author: actor.login,
    title,
    body,
    pull,
    state: "open",
    labels: [],
    comments: [],
    events: [],
    created_at: now,
    updated_at: now,
    closed_at: null,
  };
  world.issues.push(issue);
  announceIssue(world, actor, issue, "opened");
  return issue;
}

export function editThread(world, actor, issue, { title = issue.title, body = issue.body, state = issue.state }) {
  checkThread({ title, body });
  const before = { ...issue };
  Object.assign(issue, { title, body, state, updated_at: world.now() });
  if (body !== before.body) issue.lastEditedAt = issue.updated_at;
  if (title !== before.title) record(world, actor, issue, "renamed", { rename: { from: before.title, to: title } });
  const changed = ["title", "body"].filter((field) => issue[field] !== before[field]);
  const changes = Object.fromEntries(changed.map((field) => [field, { from: before[field] ?? "" }]));
  if (changed.length) announceIssue(world, actor, issue, "edited", { changes });
  if (state === before.state) return;
  const action = state === "closed" ? "closed" : "reopened";
  issue.closed_at = state === "closed" ? issue.updated_at : null;
  record(world, actor, issue, action);
  announceIssue(world, actor, issue, action);
}

/** `readable` says that the repository which it goes to is public, so that its old number redirects there. */
export function transferIssue(world, actor, issue, readable) {
  const new_repository = { ...repositoryShape(world), name: ELSEWHERE, full_name: `${world.owner}/${ELSEWHERE}` };
  announceIssue(world, actor, issue, "transferred", {
    changes: { new_issue: movedShape(world, issue), new_repository },
  });
  Object.assign(issue, { gone: "transferred", readable });
}

export function deleteIssue(world, actor, issue) {
  announceIssue(world, actor, issue, "deleted");
  issue.gone = "deleted";
}

function movedShape(world, issue) {
  const repository_url = `${world.apiUrl}/repos/${world.owner}/${ELSEWHERE}`;
  return { ...issueShape(world, issue), repository_url, url: `${repository_url}/issues/${issue.number}` };
}

/** The answer for an issue that went to a public repository, at its old address or its new. No token may write there. */
export function answerForMoved(world, method, path) {
  const [, name, number, rest] = /^\/repos\/[^/]+\/([^/]+)\/issues\/(\d+)(.*)$/.exec(path) ?? [];
  const issue = world.issues[number - 1];
  if (!issue?.readable) return undefined;
  const moved = movedShape(world, issue);
  if (name !== ELSEWHERE) return { status: method === "GET" ? 301 : 307, headers: { location: moved.url + rest } };
  if (method !== "GET") throw new Refusal(403, "Resource not accessible by integration");
  return { body: rest ? [] : moved };
}

function announceComment(world, actor, comment, action, details) {
  comment.issue.updated_at = comment.updated_at;
  const payload = { action, issue: issueShape(world, comment.issue), comment: commentShape(world, comment) };
  announce(world, actor, "issue_comment", { ...payload, ...details });
  return commentShape(world, comment);
}

export function addComment(world, actor, issue, body) {
  checkText("IssueComment", "body", body, BODY_LIMIT, { required: true });
  const now = world.now();
  const comment = { id: world.nextId(), issue, author: actor.login, body, reactions: [] };
  issue.comments.push(Object.assign(comment, { created_at: now, updated_at: now }));
  return announceComment(world, actor, comment, "created");
}

export function editComment(world, actor, comment, body) {
  checkText("IssueComment", "body", body, BODY_LIMIT, { required: true });
  const changes = { body: { from: comment.body } };
  Object.assign(comment, { body, updated_at: world.now() });
  return announceComment(world, actor, comment, "edited", { changes });
}

export function deleteComment(world, actor, comment) {
  comment.issue.comments.splice(comment.issue.comments.indexOf(comment), 1);
  announceComment(world, actor, comment, "deleted");
}

function recordLabel(world, actor, issue, action, name) {
  const label = labelShape(world, name);
  record(world, actor, issue, action, { label: { name, color: label.color } });
  announceIssue(world, actor, issue, action, { label });
}

export function addLabels(world, actor, issue, names) {
  for (const name of names) checkText("Label", "name", name, LABEL_LIMIT, { required: true });
  for (const name of names) {
    if (issue.labels.some((label) => sameName(label, name))) continue;
    issue.labels.push(name);
    recordLabel(world, actor, issue, "labeled", name);
  }
}

/** `number` is null to take it off. */
export function setMilestone(world, actor, issue, number) {
  const title = world.milestones[(number ?? issue.milestone) - 1];
  if (number !== null && !title) throw invalid("Issue", "milestone");
  if (number === (issue.milestone ?? null)) return;
  issue.milestone = number;
  record(world, actor, issue, number ? "milestoned" : "demilestoned", { milestone: { title } });
}

export function setReviewers(world, actor, issue, logins) {
  const before = issue.pull.reviewers ?? [];
  issue.pull.reviewers = [...new Set(logins)];
  for (const login of new Set([...before, ...logins]).values()) {
    if (before.includes(login) && logins.includes(login)) continue;
    const event = logins.includes(login) ? "review_requested" : "review_request_removed";
    record(world, actor, issue, event, { requested_reviewer: userShape(world, login) });
  }
}

export function removeLabel(world, actor, issue, name) {
  const index = issue.labels.findIndex((label) => sameName(label, name));
  if (index < 0) throw new Refusal(404, "Label does not exist");
  recordLabel(world, actor, issue, "unlabeled", issue.labels.splice(index, 1)[0]);
}
