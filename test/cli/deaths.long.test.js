import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { issue, replies, script } from "../../examples/feature/scenario.js";
import { featureRepo } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { git } from "../support/repos.js";
import { DG, machine } from "./machine.js";

const PLAN = ["plan", "--no-sandbox", `${issue.title}\n\n${issue.body}`];
const RETRY = ["retry", "--no-sandbox"];
const eventsOf = (dir) => git(dir, "show", "dg/board/local-1:.dev-genius/events.jsonl").split("\n").map(JSON.parse);
const deathsIn = (dir) => eventsOf(dir).filter(({ type }) => type === "step.died");

/** Starts `dg plan`, and comes back while its second model call is in flight. */
async function midCall(start = ({ spawn }, dir) => spawn(dir, PLAN)) {
  let arrived;
  const inFlight = new Promise((resolve) => {
    arrived = resolve;
  });
  const hang = () => new Promise(arrived);
  const own = await machine([["scan", [replies.scan[0], hang]], ...script]);
  const dir = featureRepo();
  const running = start(own, dir);
  await inFlight;
  return { ...own, dir, running };
}

test("SIGHUP ends dg as Ctrl-C does, even when it comes twice", async () => {
  const { dir, running } = await midCall();
  running.kill("SIGHUP");
  running.stdout.once("data", () => running.kill("SIGHUP"));
  expect((await running).all).toMatch(/interrupted.*Next: dg retry/s);
  expect(eventsOf(dir).find(({ type }) => type === "step.finished").cost.dollars).toBeLessThan(0.05);
});

test("a terminal that closes ends it that way too, though nothing can be printed", async (context) => {
  needs(context, "script");
  const { dir, running } = await midCall(({ options }, dir) =>
    execa("script", ["-qec", `exec node ${DG} plan --no-sandbox Durations`, "/dev/null"], options(dir)),
  );
  running.kill("SIGKILL");
  await expect.poll(() => readdirSync(join(dir, ".git/dev-genius/jobs")), { timeout: 120_000 }).toEqual([]);
  expect(eventsOf(dir).find(({ type }) => type === "step.finished").cost.dollars).toBeLessThan(0.05);
});

test("a dg that lives is left alone; once killed, it is charged its tally and its call at the worst", async () => {
  const { dg, dir, running } = await midCall();
  await dg(dir, RETRY);
  expect(deathsIn(dir)).toEqual([]);

  running.kill("SIGKILL");
  await running;
  expect((await dg(dir, ["status"])).all).toMatch(/Spent \$0\.0[23] of \$10\.00 \(an estimate.*dg retry/s);
  expect((await dg(dir, RETRY)).all).toContain("Next: dg approve");
  expect(deathsIn(dir)).toHaveLength(1);
});

test("a dead job is not taken for the process that has its id now", async (context) => {
  needs(context, "unshare");
  // As in two containers, each dg is process 1.
  const contained = ({ options }, dir, args) =>
    execa("unshare", ["--map-current-user", "--pid", "--fork", "--kill-child", "node", DG, ...args], options(dir));
  const { dir, running, ...own } = await midCall((own, dir) => contained(own, dir, PLAN));
  running.kill("SIGKILL");
  await running;
  expect((await contained(own, dir, RETRY)).all).toContain("Next: dg approve");
});

test("a job of another machine, or from before a reboot, lives for as long as it shows signs of life", async () => {
  const { dg, dir, running } = await midCall();
  running.kill("SIGKILL");
  await running;
  const jobs = join(dir, ".git/dev-genius/jobs");
  const record = join(jobs, readdirSync(jobs)[0], "record.json");
  writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record)), machine: "another" }));
  await dg(dir, RETRY);
  expect(deathsIn(dir)).toEqual([]);
  utimesSync(record, 0, 0);
  expect((await dg(dir, RETRY)).all).toContain("Next: dg approve");
});
