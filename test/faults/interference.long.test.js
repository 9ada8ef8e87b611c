import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { FEATURE_REPO, featureStage } from "../support/stage.js";
import { rejoining } from "./rejoin.js";
import { replaySteps } from "./replay.js";
import { expectDelivered, LONG, leaveToSchedule, STRIDE } from "./support.js";

bridgeGit();

const { edit, SOURCE, turn, usual } = feature;

test("a person's push at any point of a run is never undone, and is judged", LONG, async (context) => {
  // The steps that write files run for real each time. This developer edits, as one that has read the file would.
  replaySteps({ except: ["develop", "qa", "sync"] });
  const body = (text) => text.slice(text.indexOf("  ", text.indexOf("parseDuration")));
  const before = readFileSync(join(FEATURE_REPO, SOURCE), "utf8");
  const developing = feature.replies.develop.with(1, turn(edit(SOURCE, body(before), body(feature.source))));
  const again = Array(200).fill([["develop", developing], ...usual("qa")]);
  const stage = await featureStage({ script: [...again.flat(), ...feature.script, ...usual("review")] });
  const { github } = stage;
  await leaveToSchedule(stage);

  // Each effect of an undisturbed run, with the moment before its job, and how many effects of that job came first.
  const effects = [];
  github.comment(1, "maintainer", "/dg run");
  while (github.queue.length > 0) {
    const restart = github.snapshot();
    let earlier = 0;
    const stopWatching = github.onEffect(({ kind }) => effects.push({ kind, restart, earlier: earlier++ }));
    await github.runNext(stage.executor);
    stopWatching();
  }
  await leaveToSchedule(stage);
  expectDelivered(stage);

  function pushByHand() {
    const tip = stage.branches().includes("dg/work/1-1") ? "dg/work/1-1" : "main";
    const paths = github.git("ls-tree", "-r", "--name-only", tip, "src", "test").trim().split("\n");
    const edited = paths.map((path) => [path, `// By hand\n${github.git("show", `${tip}:${path}`)}\n`]);
    return { paths, commit: github.commit(Object.fromEntries(edited), { branch: "dg/work/1-1" }) };
  }

  // Between two pushes of the bot the board and the branch stand still, so a few of the API writes speak for the rest.
  const points = [...effects.keys()].filter((index) => effects[index].kind === "push" || index % 10 === 0);
  const tried = points.filter((_, index) => (index + 1) % Math.min(STRIDE, 11) === 0);
  const play = rejoining(stage);
  for (const index of tried) {
    const { restart, earlier } = effects[index];
    const where = `Pushed after effect ${index + 1}`;
    restart();
    let seen = 0;
    let pushed;
    // The job waits for the answer to its effect meanwhile.
    const stopWatching = github.onEffect(() => {
      if (seen++ === earlier) pushed = pushByHand();
    });
    await play(async () => {
      await leaveToSchedule(stage);
      for (const path of pushed.paths)
        expect(github.git("show", `dg/work/1-1:${path}`), where).toMatch(/^\/\/ By hand\n/);
      expect(github.git("show", `dg/work/1-1:${SOURCE}`), where).toBe(`// By hand\n${feature.source.trim()}`);
      expect(
        github.statuses("dg/work/1-1").map(({ state }) => state),
        where,
      ).toEqual(Array(9).fill("success"));
      expect(github.pulls, where).toHaveLength(1);
    });
    stopWatching();
    expect(github.git("rev-list", "dg/work/1-1"), where).toContain(pushed.commit);
  }
  await context.annotate(`Pushed at ${tried.length} of ${effects.length} points`);
});
