import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { suggestion } from "../../examples/revise/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureStage } from "../support/stage.js";
import { rejoining } from "./rejoin.js";
import { replaySteps } from "./replay.js";
import { commentKeys, expectDelivered, LONG, leaveToSchedule, outcomeOf, STRIDE } from "./support.js";

bridgeGit();

const { addTest, edit, lock, SOURCE, submit, testCase, turn, usual } = feature;
const mending = [
  turn(addTest(testCase("ignores spaces", 'assert.equal(parseDuration(" 1s "), 1000);')), lock),
  turn(edit(SOURCE, "parseDuration(text) {", "parseDuration(given) {\n  const text = given.trim();")),
  submit({
    summary: "The text is trimmed.",
    answers: [{ item: "FB-2", outcome: "done", reply: "It is trimmed now." }],
  }),
];
const reviewing = (comment) => (github) => [
  github.reviewComment(2, "maintainer", comment),
  github.comment(2, "maintainer", "/dg fix"),
];

/** What people do once the pull request is open, in order, with the conversations that each act leads to. */
const LATER_LIFE = {
  "a person's push": {
    act: (github) => github.commit({ "NOTES.md": "By hand\n" }, { branch: "dg/work/1-1" }),
    script: usual("review"),
  },
  "/dg sync": {
    act: (github) => [github.commit({ LICENSE: "MIT\n" }), github.comment(2, "maintainer", "/dg sync")],
    script: [],
  },
  "a suggestion": { act: reviewing(suggestion), script: [] },
  "a request in words": {
    act: reviewing({ path: SOURCE, line: 4, body: "Trim the text too." }),
    script: [["develop", mending], ...usual("review")],
  },
  "/dg merge": { act: (github) => github.comment(2, "maintainer", "/dg merge"), script: [] },
};

test(
  "a run that is stopped in a push, a sync, feedback or the merge still ends in the same way",
  LONG,
  async (context) => {
    let phase = "opening";
    replaySteps({ except: ["sync"], phase: () => phase });
    const script = [...feature.script, ...Object.values(LATER_LIFE).flatMap((each) => each.script)];
    const stage = await featureStage({ script });
    const { github } = stage;
    await stage.say("/dg run");
    await leaveToSchedule(stage);

    let seen = 0;
    for (const [name, { act }] of Object.entries(LATER_LIFE)) {
      phase = name;
      const points = [];
      act(github);
      const stopWatching = github.onEffect(({ description }) => {
        if (++seen % STRIDE === 0) points.push({ description, restore: github.snapshot() });
      });
      await leaveToSchedule(stage);
      stopWatching();
      expectDelivered(stage);
      const expected = outcomeOf(stage);
      const carryOn = github.snapshot();
      const play = rejoining(stage);
      for (const { description, restore } of points) {
        restore();
        await play(async () => {
          await leaveToSchedule(stage);
          expect(outcomeOf(stage), `Stopped in ${name}, after ${description}`).toEqual(expected);
        });
      }
      carryOn();
    }
    expect(github.git("show", "main:NOTES.md", `main:${SOURCE}`)).toMatch(/^By hand.*trim\(\).*In milliseconds/s);
    expect(github.threads(2).map(({ comments }) => comments.length)).toEqual([2, 2]);
    await context.annotate(`Stopped at one in ${STRIDE} of ${seen} points`);
  },
);

test(
  "a revision of a person's pull request that is stopped anywhere adds one commit and one answer",
  LONG,
  async () => {
    replaySteps({ phase: () => "a person's" });
    const stage = await featureStage({ script: [] });
    const { github } = stage;
    const { head } = github.openPull({ title: "Parts", branch: "parts", files: { [SOURCE]: feature.source } });
    reviewing(suggestion)(github);
    const points = [];
    let seen = 0;
    const stopWatching = github.onEffect(({ description }) => {
      if (++seen % STRIDE === 0) points.push({ description, restore: github.snapshot() });
    });
    await leaveToSchedule(stage);
    stopWatching();
    for (const { description, restore } of [{ description: "no stop" }, ...points]) {
      restore?.();
      await leaveToSchedule(stage);
      const shown = [
        github.git("rev-parse", "parts^"),
        github.threads(2)[0].comments.length,
        commentKeys(stage, 2).length,
      ];
      expect([...shown, stage.branches()], `After ${description}`).toEqual([head.sha, 2, 1, []]);
    }
  },
);
