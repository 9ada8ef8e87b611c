import { expect, test } from "vitest";
import { appStage } from "../app/stage.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const RELAY = ".github/workflows/dev-genius-relay.yml";
const inline = (body) => ({ path: "a.js", line: 1, body });
const textOf = ({ body }) => body.split("\n")[1];

/** A fork's pull request, and what the bot has said on it and in each of its threads. */
function onFork({ github }) {
  const { number } = github.openPull({ by: "outsider", fork: true, title: "Tidy", files: { "a.js": "1\n" } });
  const isBots = ({ user }) => user.type === "Bot";
  return {
    number,
    onPull: () => github.comments(number).filter(isBots).map(textOf),
    inThreads: () => github.threads(number).map(({ comments }) => comments.filter(isBots).map(textOf)),
  };
}

test("a command in a review follows the rules of a comment, and is answered once where it was given", async () => {
  const stage = await featureStage({ script: [] });
  const { github, drain } = stage;
  const { number, onPull, inThreads } = onFork(stage);

  github.review(number, "maintainer", {
    body: "Nearly.\r\n/dg pause",
    comments: [inline("/dg fxi"), inline("`/dg pause`")],
  });
  for (const run of [...github.queue]) github.duplicate(run);
  github.review(number, "outsider", { comments: [inline("/dg pause")] });
  const edited = github.review(number, "maintainer", { body: "/dg pause" });
  github.advance(1);
  github.editReview(number, edited.id, { body: "/dg merge" });
  await drain();
  expect(onPull()).toEqual([expect.stringContaining("not belong"), expect.stringContaining("edited")]);
  expect(inThreads()).toEqual([
    [expect.stringContaining("Did you mean")],
    [],
    [expect.stringContaining("write access")],
  ]);

  // The fork's relay now names that review for any event, and so hides the next command.
  const title = `Dev-Genius command in review-${edited.id} on #${number}`;
  const relay = github.git("show", `main:${RELAY}`).replace(/^run-name:.*?}}$/ms, `run-name: "${title}"`);
  github.commitInFork(number, { [RELAY]: relay });
  github.advance(-300);
  github.reviewComment(number, "maintainer", inline("/dg pause"));
  github.advance(300);
  while (github.queue.length > 1) github.drop();
  github.editReview(number, edited.id, { body: "Never mind" });
  await drain();
  expect(inThreads()[3]).toEqual([]);
  github.tick();
  await drain();
  expect(inThreads()[3]).toEqual([expect.stringContaining("not belong")]);
  expect(onPull()).toHaveLength(2);
  expect(github.jobs.filter(({ conclusion }) => conclusion !== "success")).toEqual([]);
});

test("the App hears both kinds, also twice over, and no job runs", async () => {
  const stage = await appStage({ script: [], users: { maintainer: "write", outsider: "read", stranger: "none" } });
  const { github, app, settle } = stage;
  const { number, onPull, inThreads } = onFork(stage);
  github.review(number, "maintainer", { body: "/dg pause", comments: [inline("/dg fxi")] });
  await settle();
  for (const delivery of app.deliveries.filter(({ event }) => event.includes("review"))) await app.deliver(delivery);
  await settle();
  expect([onPull(), inThreads()]).toEqual([
    [expect.stringContaining("not belong")],
    [[expect.stringContaining("Did you mean")]],
  ]);

  const before = github.requests.length;
  github.review(number, "stranger", { body: "/dg pause" });
  await settle();
  expect(github.requests.slice(before).filter(({ path }) => !path.endsWith("/permission"))).toEqual([]);
  expect([github.jobs, stage.servers[0].warnings()]).toEqual([[], []]);
});
