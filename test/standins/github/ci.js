// The repository's own CI, as a test declares it. Nothing is run.

import { randomUUID } from "node:crypto";
import { finish } from "./runs.js";

export const progress = (conclusion) => ({ status: conclusion ? "completed" : "in_progress", conclusion });

export const latestJobs = (run) => [...new Map(run.jobs.map((job) => [job.name, job])).values()];

/**
 * Reports a job of a workflow on the commit, in the place of a run of it that is held or queued. A name that is given
 * again is a new attempt, and a `log` of null has expired. With `app` it is that App's check run, with a `summary`.
 * The end of a run is announced, unless that event is `lost`.
 */
export function ciRun(
  world,
  sha,
  { name, pending = false, log = "", workflow = "ci.yml", app, summary = null, lost = false, ...rest },
) {
  const conclusion = pending ? null : (rest.conclusion ?? "success");
  const id = world.nextId();
  if (app) {
    world.checks.push({ id, sha, name, app, summary, conclusion });
    return;
  }
  const path = `.github/workflows/${workflow}`;
  const run = world.runs.findLast((each) => each.head_sha === sha && each.path === path) ?? newRun(world, sha, path);
  if (world.queue.includes(run)) world.queue.splice(world.queue.indexOf(run), 1);
  if (latestJobs(run).some((job) => job.name === name && job.result.conclusion)) run.run_attempt++;
  run.jobs.push({ id, name, attempt: run.run_attempt, result: { conclusion, log } });
  const conclusions = latestJobs(run).map(({ result }) => result.conclusion);
  const worst = conclusions.find((each) => each !== "success" && each !== "skipped") ?? "success";
  Object.assign(run, progress(conclusions.includes(null) ? null : worst), { updated_at: world.now() });
  if (run.conclusion && !lost) finish(world, run, run.conclusion);
}

function newRun(world, sha, path) {
  const pull = world.pulls.find((issue) => issue.pull.head.sha === sha)?.pull;
  const head_branch =
    pull?.head.ref ?? [...world.repository.refs()].find(([, tip]) => tip === sha)?.[0].slice(11) ?? null;
  const names = { name: "CI", display_title: "CI", path, event: pull ? "pull_request" : "push", actor: "maintainer" };
  const head = { head_sha: sha, head_branch, fork: pull?.head.fork };
  world.runs.push({ id: world.nextId(), ...names, ...head, run_attempt: 1, created_at: world.now(), jobs: [] });
  return world.runs.at(-1);
}

/** An address that needs no token, for the log as the runner writes it: a byte order mark, and a time on each line. */
export function signedLogUrl(world, log) {
  const path = `/_downloads/${randomUUID()}`;
  const time = world.now().replace("Z", ".0000000Z");
  world.downloads.set(path, `\ufeff${log.replace(/.*\r?\n|.+/g, `${time} $&`)}`);
  return world.serverUrl + path;
}

export function serveDownload(world, request) {
  const body = world.downloads.get(request.url);
  return { status: body ? 200 : 404, headers: { "content-type": "text/plain" }, body };
}
