import { execa } from "execa";
import { expect, test } from "vitest";
import { SOURCE, TESTS } from "../../examples/feature/scenario.js";
import * as house from "../../examples/house/scenario.js";
import { repoOf } from "../demo/repo.js";
import { summarise } from "../demo/stage.js";
import { bridgeGit } from "../support/git-bridge.js";
import { cleanEnv, git, tempDir } from "../support/repos.js";
import { featureStage } from "../support/stage.js";

bridgeGit();

const WORK = "dg/work/1-1";
const TITLE = "feat(duration): parse durations of several parts";
const CHANGESET = ".changeset/parse-durations-of-several-parts-1.md";

test("a strict repository gets a pull request that follows its customs, also when GitHub signs the commits", async () => {
  const files = { ...house.files, ".github/dev-genius.yml": "signCommits: true" };
  const stage = await featureStage({ repo: repoOf(house), files, script: house.script, mergeMethods: ["squash"] });
  const { github, model } = stage;
  for (const comment of house.comments) await stage.say(comment);
  expect([summarise(stage).outcome, model.unused()], stage.lastPost()).toEqual(["done", []]);
  const [{ title, body, head }] = github.pulls;

  // The scope is known only from history, which the job's first fetch leaves out.
  expect([title, github.git("log", "--format=%s", `main..${WORK}`)]).toEqual([TITLE, TITLE]);
  const [author, signOff] = github
    .git("log", "-1", "--format=%an <%ae>%n%(trailers:key=Signed-off-by,valueonly)", WORK)
    .split("\n");
  expect(signOff).toBe(author);
  expect(github.git("diff", "--name-only", "main", WORK).split("\n")).toEqual([
    CHANGESET,
    "README.md",
    "docs/errors.md",
    SOURCE,
    TESTS,
  ]);
  expect(github.git("show", `${WORK}:${CHANGESET}`)).toBe(
    '---\n"durations": minor\n---\n\nParse durations of several parts.',
  );

  const clone = tempDir();
  git(clone, "clone", "--quiet", "--branch", WORK, github.gitDir, ".");
  const ci = "node scripts/format.js --check && node scripts/errors.js && git diff --exit-code && node --test";
  await execa("sh", ["-c", ci], { cwd: clone, env: cleanEnv, extendEnv: false });

  expect(body.match(/^- \[.\] .*/gm)).toEqual([
    "- [ ] Bug fix",
    "- [x] New feature",
    "- [x] I have added tests",
    "- [x] I have added a changeset",
    "- [ ] I have read the code of conduct",
  ]);
  const brief = JSON.stringify(model.requestsOf("develop")[0]);
  for (const path of ["docs/style.md", "src/AGENTS.md"]) expect(brief).toContain(house.files[path].trim());

  github.ciRun(head.sha, { name: "check", conclusion: "success" });
  await stage.say("/dg merge");
  expect(github.git("log", "-1", "--format=%B", "main").split("\n\n")).toEqual([
    `${TITLE} (#2)`,
    "Match the text as a run of parts, and add them up.",
    "Closes #1",
    expect.stringMatching(/^Signed-off-by: github-actions\[bot\] <\d+\+github-actions\[bot\]@users\.noreply\..+>$/),
  ]);
  const [, red] = /\[red \w+\]\(\S+\/commit\/(\w+)\)/.exec(body);
  expect(github.git("rev-list", "refs/dg/board/1-1")).toContain(red);
  expect(github.git("show", "--name-only", "--format=", red)).toBe(TESTS);
});
