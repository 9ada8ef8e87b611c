import { expect } from "vitest";

/** `npm run test:crashes` and `.ci/run` set this. Without it the dearest tests try a fixed share of their cases. */
export const EXHAUSTIVE = process.env.DG_EXHAUSTIVE === "1";
export const STRIDE = EXHAUSTIVE ? 1 : 23;
export const LONG = { timeout: 3_600_000 };

export const PLANNING = ["scan", "plan", "architecture", "docs"];
export const ALL_STEPS = [...PLANNING, "develop", "qa", "review", "rescan", "finish"];

const MOST_TICKS = 5;

/** Lets the cron beat, and the jobs that follow run, until the schedule has switched itself off. */
export async function leaveToSchedule({ github, drain }) {
  await drain();
  for (let ticks = 0; ticks < MOST_TICKS && github.tick().length > 0; ticks++) await drain();
  expect(github.scheduleEnabled(), "the schedule is still on").toBe(false);
}

/** Runs queued jobs until the next one is the named step's. */
export async function runUpTo({ github, executor }, step) {
  while (!github.queue[0].inputs.step?.startsWith(step)) await github.runNext(executor);
}

/** The key of each of the bot's comments on an issue, less the run and any number. */
export function commentKeys({ github }, issue = 1) {
  return github
    .comments(issue)
    .filter(({ user }) => user.type === "Bot")
    .map(({ body }) => /^<!-- dev-genius:(?:\d+-\d+:)?([a-z]+)/.exec(body)[1]);
}

export function eventsOf(stage, type, run) {
  return stage.events(run).filter((event) => event.type === type);
}

export function expectDelivered(stage, issue = 1) {
  const { github } = stage;
  const branch = `dg/work/${issue}-1`;
  expect(github.pulls.filter(({ head }) => head.ref === branch)).toHaveLength(1);
  expect(github.statuses(branch).map(({ state }) => state)).toEqual(Array(9).fill("success"));
  expect(github.labels(issue)).toEqual(["dg:done"]);
  expect(commentKeys(stage, issue).filter((key) => ["status", "ready"].includes(key))).toEqual(["status", "ready"]);
}

/** What people can see of a run, less what differs from one play to the next. */
export function outcomeOf(stage) {
  const { github } = stage;
  const plain = (text) =>
    text
      .replace(/(?<=report )\S+(?= -->)/g, "<digests>")
      .replace(/http:[^\s)]+/g, "<link>")
      .replace(/\b[\da-f]{7,40}\b/g, "<hash>")
      .replace(/Spent \$.*/g, "<cost>");
  return {
    pulls: github.pulls.map(({ title, body, state, requested_reviewers }) => ({
      title,
      body: plain(body),
      state,
      reviewers: requested_reviewers.map(({ login }) => login),
    })),
    trees: github.git("rev-parse", "dg/work/1-1^{tree}", "main^{tree}"),
    statuses: github
      .statuses("dg/work/1-1")
      .map(({ context, state }) => `${context} ${state}`)
      .sort(),
    labels: github.labels(1),
    comments: commentKeys(stage),
    replies: github.pulls.flatMap(({ number }) => github.threads(number).map(({ comments }) => comments.length)),
    status: stage.statusComments().map(plain),
    branches: stage.branches(),
  };
}
