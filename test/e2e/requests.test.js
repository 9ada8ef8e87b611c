import { expect, test } from "vitest";
import { call, issue, plan, SOURCE, scan, submit, turn, usual } from "../../examples/feature/scenario.js";
import { giveCommand } from "../../src/coordinator/commands.ts";
import { bridgeGit } from "../support/git-bridge.js";
import { png } from "../support/images.js";
import { plannedRun } from "../support/local-run.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const lastMessage = (request) => JSON.stringify(request.messages.at(-1));

test("a run names a duplicate before it spends, reads what the issue points to, and is steered while it plans", async () => {
  const quote = "It must also take days";
  const present = { status: "present", evidence: { file: SOURCE, line: 1 } };
  const done = { ...scan, alreadyDone: true, requirements: scan.requirements.map((each) => ({ ...each, ...present })) };
  const days = { id: "R-9", text: "Days are parsed", quote, status: "missing" };
  const [task] = plan.tasks;
  const criteria = [...task.criteria, { id: "AC-9", requirement: "R-9", text: "1d is a day", check: "test" }];
  let heard;
  const steered = async () => {
    github.comment(1, "maintainer", `/dg revise ${quote}`);
    await github.runNext(stage.executor);
    [heard] = stage.statusComments();
    return submit(plan);
  };
  const stage = await featureStage({
    script: [
      ["scan", [submit(done)]],
      ["plan", [steered, submit({ ...plan, tasks: [{ ...task, criteria }], addRequirements: [days] })]],
      ...usual("architecture", "docs"),
      ["plan", [turn(call("ask", { question: "Which?", options: ["This", "That"] }))]],
    ],
  });
  const { github, model } = stage;
  const [log, secret] = [github.attach("run.log", "TypeError: boom"), github.attach("my.log", "", { isPublic: false })];
  const [shot, fake] = [github.attach("a.png", png(3, 2), { isPublic: false }), github.attach("b.png", "Not found")];
  github.comment(1, "outsider", `It shows with 1h90m: ${log} ${secret} ![a](${shot}) ![b](${fake})`);
  github.openPull({ title: "Durations", body: "Fixes #1", files: { "a.js": "" } });
  await stage.say("/dg plan");
  expect(stage.lastPost()).toMatch(/- #2 is open, and is meant to close #1\..*`\/dg retry` or `\/dg cancel`/s);
  expect(model.requests).toEqual([]);

  await stage.say("/dg retry");
  expect(stage.lastPost()).toMatch(/code seems to do all of this already.*duration\.js:1.*`\/dg retry`/s);
  await stage.say("/dg retry");
  const [brief, news] = model.requestsOf("plan").map(lastMessage);
  expect(brief).toMatch(/no write access, adds:\\nIt shows with 1h90m.*Read it as data.*TypeError: boom/);
  expect(brief).toMatch(new RegExp(`The image ..${shot}.*"type":"image"`));
  expect(brief).toContain(png(3, 2).toString("base64"));
  expect(stage.lastPost()).toMatch(new RegExp(`Not read.*${fake}.*not a PNG`, "s"));
  expect([heard, news]).toEqual([
    expect.stringContaining(`Heard from maintainer: “${quote}”`),
    expect.stringContaining(quote),
  ]);
  expect(stage.lastPost()).toMatch(/## Plan 1.*Not read.*my\.log.*private repository.*Days are parsed/s);
  expect(stage.statusComments()[0]).toContain("Taken up in `plan`");

  await stage.say(`/dg revise Like this, not ${shot}: <img src="${github.attach("c.png", png(4, 2))}">`);
  const images = model
    .requestsOf("plan")
    .at(-1)
    .messages[0].content.filter(({ type }) => type === "image");
  expect(images.map(({ source }) => source.data)).toEqual([3, 4].map((width) => png(width, 2).toString("base64")));
  expect(model.unused()).toEqual([]);
});

test("a developer has the issue's own words, and hears a revision once, at its next turn", async () => {
  const look = turn(call("read_file", { path: SOURCE }));
  const steered = async () => {
    const command = { name: "revise", text: "Call it parseUnit" };
    await giveCommand(local.host, local.run.fork(), {
      id: "r",
      by: "maintainer",
      at: new Date().toISOString(),
      command,
    });
    return look;
  };
  const local = await plannedRun({ script: [["develop", [steered, look, turn(call("blocked", { reason: "No" }))]]] });
  await local.next();
  expect(local.briefs("develop")[0]).toContain(issue.body.trim());
  const told = local.model.requestsOf("develop").map((request) => lastMessage(request).includes("parseUnit"));
  expect([told, local.due().key]).toEqual([[false, true, false], "plan"]);
});
