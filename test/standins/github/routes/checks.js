import { latestJobs, progress, signedLogUrl } from "../ci.js";
import { suiteOf } from "../shapes.js";
import { authorize, notFound, Refusal } from "../world.js";
import { checkRunShape } from "./check-runs.js";

const checkUrl = (world, id) => `${world.url}/check-runs/${id}`;

/** Each job that has started is a check run too. */
function checksOf(world, sha) {
  const ofJobs = world.runs
    .filter((run) => run.head_sha === sha)
    .flatMap((run) =>
      run.jobs.map(({ id, name, result: { conclusion } }) => {
        return { id, sha, name, conclusion, app: "github-actions", suite: suiteOf(world, run) };
      }),
    );
  return [...ofJobs, ...world.checks.filter((check) => check.sha === sha)].map((check) => checkRunShape(world, check));
}

const LEVELS = { notice: "notice", warning: "warning", error: "failure" };

/** What a job's workflow commands left on its check run. The runner keeps ten of each level. */
function annotationsIn(log) {
  const all = [...log.matchAll(/^\s*::(notice|warning|error)(?: (.*?))?::(.*)$/gm)].map(
    ([, level, properties = "", text]) => ({
      annotation_level: LEVELS[level],
      title: /(?:^|,)title=([^,]*)/.exec(properties)?.[1] ?? "",
      message: text.replace(/%(?:25|0A|0D)/g, decodeURIComponent),
    }),
  );
  return Object.values(LEVELS).flatMap((level) => all.filter((each) => each.annotation_level === level).slice(0, 10));
}

export const checkRoutes = {
  "GET /check-runs/:id/annotations"(world, { actor, params, page }) {
    authorize(actor, "checks", "read");
    const job = world.runs.flatMap((run) => run.jobs).find(({ id }) => id === Number(params.id));
    if (!job) throw notFound();
    return { body: page(annotationsIn(job.result.log ?? "")) };
  },

  "GET /commits/*ref/check-runs"(world, { actor, params, query, page }) {
    authorize(actor, "checks", "read");
    const sha = world.repository.commitOf(params.ref);
    if (!sha) throw new Refusal(422, `No commit found for SHA: ${params.ref}`);
    const all = checksOf(world, sha).filter(({ app }) => !query.app_id || app.id === Number(query.app_id));
    const latest = new Map(all.map((check) => [`${check.check_suite.id} ${check.name}`, check]));
    const checks = query.filter === "all" ? all : [...latest.values()];
    return { body: { total_count: checks.length, check_runs: page(checks) } };
  },

  "GET /actions/runs/:id/jobs"(world, { actor, params, query, page }) {
    authorize(actor, "actions", "read");
    const run = world.runs.find(({ id }) => id === Number(params.id));
    if (!run) throw notFound();
    // A job that its `if` left out is listed too, and has no log.
    const skipped = Object.entries(run.jobs.length > 0 ? (run.workflow?.jobs ?? {}) : {})
      .filter(([id]) => !run.jobIds.includes(id))
      .map(([id, { name = id }]) => ({
        id: world.idOf("job", `${run.id} ${id}`),
        name,
        attempt: 1,
        result: { conclusion: "skipped" },
      }));
    const jobs = [...skipped, ...(query.filter === "all" ? run.jobs : latestJobs(run))].map(
      ({ id, name, attempt, result }) => ({
        id,
        name,
        run_id: run.id,
        run_attempt: attempt,
        check_run_url: checkUrl(world, id),
        ...progress(result.conclusion),
      }),
    );
    return { body: { total_count: jobs.length, jobs: page(jobs) } };
  },

  "GET /actions/jobs/:id/logs"(world, { actor, params }) {
    authorize(actor, "actions", "read");
    const job = world.runs.flatMap((run) => run.jobs).find(({ id }) => id === Number(params.id));
    if (!job?.result.conclusion) throw notFound();
    if (job.result.log === null) throw new Refusal(410, "Gone");
    // An executor's cancelled job is one whose runner was lost.
    const whole = job.result.runId && job.result.conclusion !== "cancelled";
    const log = `${job.result.log}${whole ? "Cleaning up orphan processes\n" : ""}`;
    return { status: 302, headers: { location: signedLogUrl(world, log) } };
  },
};
