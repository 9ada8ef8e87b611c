import { expect, test } from "vitest";
import { SOURCE, source } from "../../examples/feature/scenario.js";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import { replaySteps } from "../faults/replay.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureStage } from "../support/stage.js";

bridgeGit();

const SETTINGS = ".github/dev-genius.yml";

test.each([
  ["/dg plan --base release/1.x", { name: "plan", base: "release/1.x", text: "" }],
  ["/dg run —base=`Next_2`, keep --json", { name: "run", base: "Next_2", text: "keep --json" }],
  ["/dg fix --force crashes --base v1.2.", { name: "fix", base: "v1.2", text: "--force crashes" }],
  ["/dg run add a `--base` flag", { name: "run", text: "add a `--base` flag" }],
  ["/dg build --quick --base next a shop", { name: "build", base: "next", options: { quick: true }, text: "a shop" }],
])("%s", (line, command) => expect(parseCommand(line)).toEqual({ command }));

test.each(["/dg plan --base", "/dg build --base --quick", "/dg run --base a --base b"])("%s starts nothing", (line) => {
  expect(parseCommand(line).mistake).toMatch(/^Nothing was started. `--base` takes/);
});

test("a base that is no branch, a tag or a run's is refused, as text, from a comment or the settings", async () => {
  const stage = await featureStage({ script: [], files: { [SETTINGS]: "base: gone\n" } });
  stage.github.git("tag", "v1", "main");
  for (const [words, reply] of [
    ["", /no branch .*gone.*Mend base in/s],
    ["--base v1", /is a tag/],
    ["--base dg/work/7-1", /belong to runs/],
    ["--base origin/Main", /Did you mean .{1,6}main/],
    ["--base <img>@someone", /^(?!.*(?<![\\`])<img>).*no branch/s],
  ]) {
    await stage.say(`/dg plan ${words}`);
    expect(stage.lastPost()).toMatch(reply);
  }
  expect(stage.branches()).toEqual([]);
});

test("a run on another base takes the default branch's settings, syncs with its own, merges there and closes the issue", async () => {
  replaySteps({ except: ["sync", "finish"] });
  const stage = await featureStage({ files: { [SETTINGS]: "base: other\nbudget:\n  dollars: 7\n" } });
  const { github } = stage;
  const main = github.git("rev-parse", "main");
  const sha = github.commit(
    { [SETTINGS]: "budget:\n  dollars: 99\n", "AGENTS.md": `@gone.md\n\n${"Be brief. ".repeat(2000)}` },
    { branch: "release/1.x" },
  );
  await stage.say("/dg run --base release/1.x");
  expect(stage.events()[0]).toMatchObject({
    base: { branch: "release/1.x", sha },
    cap: { dollars: 7 },
    request: { notes: [] },
  });
  expect(github.pulls[0].base.ref).toBe("release/1.x");
  expect(github.pulls[0].body).toMatch(/Guidance was cut.*`AGENTS.md`.*`gone.md` could not be read/s);

  await stage.say("/dg fix --base main more");
  expect(stage.lastPost()).toContain("A run keeps its base");
  github.commit({ "later.txt": "later" }, { branch: "release/1.x" });
  await stage.say("/dg sync");
  expect(github.git("show", "dg/work/1-1:later.txt")).toBe("later");
  await stage.say("/dg merge");
  expect(github.git("show", `release/1.x:${SOURCE}`)).toBe(source.trim());
  expect(github.git("rev-parse", "main")).toBe(main);
  expect(github.stateOf(1)).toBe("closed");
});
