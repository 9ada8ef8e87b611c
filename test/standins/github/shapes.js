// Stored things as the REST API and event payloads show them. Each call makes a snapshot.

export function userShape(world, login) {
  return {
    login,
    id: world.idOf("user", login),
    type: login.endsWith("[bot]") ? "Bot" : "User",
    html_url: `${world.serverUrl}/${login}`,
    site_admin: false,
  };
}

export function repositoryShape(world) {
  return {
    id: world.idOf("repository", world.fullName),
    name: world.name,
    full_name: world.fullName,
    owner: { ...userShape(world, world.owner), type: "Organization" },
    private: true,
    visibility: "private",
    fork: false,
    archived: world.archived,
    default_branch: world.defaultBranch,
    url: world.url,
    html_url: world.htmlUrl,
    clone_url: `${world.htmlUrl}.git`,
  };
}

export function labelShape(world, name) {
  const url = `${world.url}/labels/${encodeURIComponent(name)}`;
  return { id: world.idOf("label", name), url, name, color: "ededed", default: false, description: "" };
}

const pageOf = (world, issue) => `${world.htmlUrl}/${issue.pull ? "pull" : "issues"}/${issue.number}`;

// A reader is a collaborator too, which is why this field proves nothing.
export const association = (world, login) =>
  world.associations[login] ?? ((world.users[login] ?? "none") === "none" ? "NONE" : "COLLABORATOR");

function threadShape(world, issue) {
  const { id, number, title, state, created_at, updated_at, closed_at } = issue;
  return {
    id,
    number,
    title,
    body: issue.body || null,
    state,
    locked: false,
    user: userShape(world, issue.author),
    author_association: association(world, issue.author),
    labels: issue.labels.map((name) => labelShape(world, name)),
    assignees: [],
    milestone: issue.milestone ? { number: issue.milestone, title: world.milestones[issue.milestone - 1] } : null,
    comments: issue.comments.length,
    html_url: pageOf(world, issue),
    created_at,
    updated_at,
    closed_at,
  };
}

export function issueShape(world, issue) {
  const pull = {
    url: `${world.url}/pulls/${issue.number}`,
    html_url: pageOf(world, issue),
    merged_at: issue.pull?.merged?.at ?? null,
  };
  return {
    ...threadShape(world, issue),
    url: `${world.url}/issues/${issue.number}`,
    repository_url: world.url,
    ...(issue.pull && { pull_request: pull }),
  };
}

export function pullShape(world, issue) {
  const repoOf = (fork) => ({
    ...repositoryShape(world),
    ...(fork && {
      id: world.idOf("repository", fork),
      full_name: `${fork}/${world.name}`,
      owner: userShape(world, fork),
      fork: true,
      pushed_at: issue.pull.head.pushedAt,
    }),
  });
  const end = ({ ref, sha, fork }) => ({ label: `${fork ?? world.owner}:${ref}`, ref, sha, repo: repoOf(fork) });
  return {
    ...threadShape(world, issue),
    url: `${world.url}/pulls/${issue.number}`,
    head: end(issue.pull.head),
    base: end(issue.pull.base),
    node_id: `PR_${issue.number}`,
    draft: issue.pull.draft,
    requested_reviewers: (issue.pull.reviewers ?? []).map((login) => userShape(world, login)),
    merged: Boolean(issue.pull.merged),
    merged_at: issue.pull.merged?.at ?? null,
    merge_commit_sha: issue.pull.merged?.sha ?? null,
  };
}

export function commentShape(world, { id, issue, author, body, reactions, created_at, updated_at }) {
  const counts = { total_count: reactions.length };
  for (const { content } of reactions) counts[content] = (counts[content] ?? 0) + 1;
  return {
    id,
    body,
    user: userShape(world, author),
    author_association: association(world, author),
    url: `${world.url}/issues/comments/${id}`,
    html_url: `${pageOf(world, issue)}#issuecomment-${id}`,
    issue_url: `${world.url}/issues/${issue.number}`,
    reactions: counts,
    created_at,
    updated_at,
  };
}

export function reviewShape(world, issue, { id, author, body, state, commit_id, submitted_at }) {
  const html_url = `${pageOf(world, issue)}#pullrequestreview-${id}`;
  const by = { user: userShape(world, author), author_association: association(world, author) };
  return { id, ...by, body, state, commit_id, submitted_at, html_url };
}

export function reviewCommentShape(world, issue, thread, { id, author, body, review, created_at }) {
  const [first] = thread.comments;
  return {
    id,
    pull_request_review_id: review,
    ...(id !== first.id && { in_reply_to_id: first.id }),
    path: thread.path,
    line: thread.line,
    start_line: thread.start_line ?? null,
    side: thread.side,
    body,
    user: userShape(world, author),
    author_association: association(world, author),
    html_url: `${pageOf(world, issue)}#discussion_r${id}`,
    created_at,
  };
}

export const suiteOf = (world, run) => world.idOf("suite", String(run.id));

export function runShape(world, run) {
  const { workflow, payload, inputs, ref, jobIds, jobs, deployments, actor, depth, fork, ...fields } = run;
  return {
    ...fields,
    workflow_id: world.idOf("workflow", run.path),
    check_suite_id: suiteOf(world, run),
    head_repository: {
      full_name: payload?.pull_request?.head.repo.full_name ?? `${fork ?? world.owner}/${world.name}`,
    },
    actor: userShape(world, actor),
    url: `${world.url}/actions/runs/${run.id}`,
    html_url: `${world.htmlUrl}/actions/runs/${run.id}`,
  };
}
