import { cacheAccessOf } from "./cache.js";
import { checkedPayload } from "./published/payloads.js";
import { pushShape } from "./push-shape.js";
import { recordDeployment } from "./routes/deployments.js";
import { repositoryShape, runShape, userShape } from "./shapes.js";
import { holds, interpolate, listensTo, permissionsOf, workflowsAt } from "./workflows.js";
import { GRAPHQL_PATH } from "./world.js";

const HELD_ACTIONS = ["opened", "reopened", "synchronize"];
const RUNAWAY = 200;
const LONGEST_CHAIN = 3;

/** What GitHub sends for an event. Every payload is made here, so that each is held to the published ones. */
export const payloadOf = (world, actor, event, fields) =>
  checkedPayload(event, { ...fields, repository: repositoryShape(world), sender: userShape(world, actor.login) });

/** Starts the workflows that listen to an event. What a job does starts none, but for pull request runs, which are held. */
export function announce(world, actor, event, payload, depth = 0) {
  world.site.app?.notify(world, actor, event, payload);
  if (actor.isJob && !(event === "pull_request" && HELD_ACTIONS.includes(payload.action))) return;
  const { files, ...at } = whereToRun(world, payload);
  const branch = payload.pull_request?.base.ref ?? payload.workflow_run?.head_branch;
  for (const workflow of files ? enabledWorkflows(world, files) : []) {
    if (!listensTo(workflow, event, payload.action, branch)) continue;
    if (event === "workflow_run" && (depth > LONGEST_CHAIN || !follows(workflow, payload.workflow.name))) continue;
    startRun(world, actor, workflow, event, payload, { ...at, depth });
  }
}

const follows = ({ triggers }, name) => triggers.workflow_run.workflows.some((each) => each === name || each === "**");

/** A pull request runs the `files` of its test merge, which its author controls, and none while it conflicts. */
function whereToRun(world, { pull_request: pull, merge_group: group }) {
  const { repository } = world;
  if (group) return { branch: group.head_ref.replace("refs/heads/", ""), sha: group.head_sha, files: group.head_sha };
  if (!pull) return { ...defaultHead(world), files: defaultHead(world).sha };
  const base = repository.branch(pull.base.ref);
  return {
    branch: pull.head.ref,
    sha: pull.head.sha,
    files: pull.merged ? base : repository.testMerge(base, pull.head.sha),
  };
}

/** A fork's run and Dependabot's get no secret, and a token that only reads. */
export const isUntrusted = ({ event, actor, payload }) =>
  ["pull_request", "pull_request_review", "pull_request_review_comment", "push"].includes(event) &&
  (actor === "dependabot[bot]" || Boolean(payload.pull_request?.head.repo.fork));

const enabledWorkflows = (world, sha) =>
  workflowsAt(world, sha).filter(({ path }) => !world.disabledWorkflows.has(path));

/** A push runs the workflow files of the pushed commit, and a deletion those of the default branch. */
export function announcePush(world, actor, { ref, before, after }) {
  if (!ref.startsWith("refs/heads/") || (actor.isJob && !world.site.app)) return;
  const branch = ref.slice("refs/heads/".length);
  const payload = pushShape(world, actor, { ref, before, after });
  world.site.app?.notify(world, actor, "push", payload);
  if (actor.isJob) return;
  const at = payload.deleted ? defaultHead(world) : { branch, sha: after };
  for (const workflow of enabledWorkflows(world, at.sha)) {
    if (listensTo(workflow, "push", undefined, branch)) startRun(world, actor, workflow, "push", payload, at);
  }
}

const defaultHead = (world) => ({ branch: world.defaultBranch, sha: world.repository.branch(world.defaultBranch) });

export function startRun(world, actor, workflow, event, payload, { branch, sha, depth = 0 }) {
  const run = {
    depth,
    id: world.nextId(),
    name: workflow.name,
    path: workflow.path,
    event,
    status: "queued",
    conclusion: null,
    head_branch: branch,
    head_sha: sha,
    run_number: world.runs.filter(({ path }) => path === workflow.path).length + 1,
    run_attempt: 1,
    created_at: world.now(),
    updated_at: world.now(),
    actor: actor.login,
    ref: payload.pull_request ? `refs/pull/${payload.pull_request.number}/merge` : `refs/heads/${branch}`,
    inputs: payload.inputs ?? {},
    payload: payloadOf(world, actor, event, payload),
    workflow,
    jobs: [],
  };
  world.runs.push(run);
  const contexts = contextsOf(world, run);
  const title = interpolate(workflow["run-name"], contexts).trim();
  run.display_title = title || (payload.issue ?? payload.pull_request)?.title || workflow.name;
  if (actor.isJob && event === "pull_request") return finish(world, run, "action_required");
  return release(world, run);
}

function release(world, run) {
  const { jobs } = run.workflow;
  Object.assign(run, { status: "queued", conclusion: null });
  run.jobIds = Object.keys(jobs).filter((id) => holds(jobs[id].if, contextsOf(world, run)));
  if (!run.jobIds.length) return finish(world, run, "skipped");
  world.queue.push(run);
  return run;
}

export function finish(world, run, conclusion) {
  Object.assign(run, { status: "completed", conclusion, updated_at: world.now() });
  const workflow = { id: world.idOf("workflow", run.path), name: run.name, path: run.path };
  const actor = { login: run.actor, isJob: run.actor === world.job({}).login };
  const payload = { action: "completed", workflow, workflow_run: runShape(world, run) };
  announce(world, actor, "workflow_run", payload, (run.depth ?? 0) + 1);
  return run;
}

function contextsOf(world, run) {
  const github = {
    actor: run.actor,
    triggering_actor: run.actor,
    api_url: world.apiUrl,
    graphql_url: world.serverUrl + GRAPHQL_PATH,
    server_url: world.serverUrl,
    repository: world.fullName,
    repository_owner: world.owner,
    event: run.payload,
    event_name: run.event,
    ref: run.ref,
    ref_name: run.ref.replace(/^refs\/\w+\//, ""),
    ref_type: "branch",
    sha: run.head_sha,
    run_id: String(run.id),
    run_number: String(run.run_number),
    run_attempt: String(run.run_attempt),
    workflow: run.name,
    workflow_ref: `${world.fullName}/${run.path}@${run.ref}`,
  };
  return { github, inputs: run.inputs, vars: {} };
}

/**
 * The queue of workflow runs. An executor is `async ({run, id, definition, github, token, revoke, runtime}) => ({conclusion, log})`,
 * where `github` is the context of that name, and `runtime` the variables for the cache.
 * The jobs of a run go in the file's order; `needs` is not read.
 */
export function runnerOf(world) {
  const jobs = [];

  async function runJob(run, id, executor) {
    const definition = run.workflow.jobs[id];
    const asked = Object.entries(permissionsOf(run.workflow, definition));
    const given = asked.map(([scope, level]) => [scope, level === "write" && isUntrusted(run) ? "read" : level]);
    const token = world.issueToken(world.job(Object.fromEntries(given)));
    const job = {
      name: run.display_title,
      runId: run.id,
      event: run.event,
      workflow: run.workflow.name,
      conclusion: null,
      log: "",
    };
    jobs.push(job);
    const listed = { id: world.nextId(), name: definition.name ?? id, attempt: 1, result: job };
    run.jobs.push(listed);
    const cache = cacheAccessOf(world, run, definition);
    const revoke = () => {
      world.tokens.delete(token);
      cache.revoke();
    };
    try {
      const github = { ...contextsOf(world, run).github, job: id };
      return Object.assign(
        job,
        await executor({ run, id, definition, github, token, revoke, runtime: cache.variables }),
      );
    } finally {
      revoke();
      const { environment } = definition;
      if (environment) recordDeployment(world, run, listed, environment.name ? environment : { name: environment });
    }
  }

  /** Runs the oldest queued run, and returns its last job, or null if none was queued. Calls may overlap. */
  async function runNext(executor) {
    const run = world.queue.shift();
    if (!run) return null;
    run.status = "in_progress";
    let job;
    try {
      for (const id of run.jobIds) {
        job = null;
        job = await runJob(run, id, executor);
        if (job.conclusion !== "success") break;
      }
      return job;
    } finally {
      finish(world, run, job?.conclusion ?? "failure");
    }
  }

  return {
    jobs,
    runs: world.runs,
    queue: world.queue,
    runNext,
    /** One beat of every cron. Returns the runs that it queued. */
    tick() {
      const at = defaultHead(world);
      return enabledWorkflows(world, at.sha)
        .filter(({ triggers }) => triggers.schedule)
        .map((workflow) =>
          startRun(world, world.job({}), workflow, "schedule", { schedule: workflow.triggers.schedule[0].cron }, at),
        );
    },
    scheduleEnabled: () => enabledWorkflows(world, defaultHead(world).sha).some(({ triggers }) => triggers.schedule),
    /** Runs until the queue is empty, and returns the jobs that ran. */
    async drain(executor) {
      const first = jobs.length;
      while (await runNext(executor)) {
        if (jobs.length - first > RUNAWAY) throw new Error(`Workflows still start each other after ${RUNAWAY} jobs`);
      }
      return jobs.slice(first);
    },
    /** A writer lets a held run go. */
    approveRun: (run, by = "maintainer") => release(world, Object.assign(run, { actor: by })),
    /** Cancels a queued run before it starts. */
    drop(run = world.queue[0]) {
      if (!world.queue.includes(run)) throw new Error("That run is not queued");
      world.queue.splice(world.queue.indexOf(run), 1);
      return finish(world, run, "cancelled");
    },
    /** Queues a second run of the same event, whether or not the first has run. */
    duplicate(run = world.queue[0]) {
      const twin = { ...run, id: world.nextId(), status: "queued", conclusion: null, jobs: [] };
      world.runs.push(twin);
      world.queue.push(twin);
      return twin;
    },
  };
}
