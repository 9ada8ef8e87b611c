import { expect, onTestFinished, test } from "vitest";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { startGitHub } from "../standins/github/index.js";
import { cleanEnv, git, makeRepo, tempDir } from "../support/repos.js";

test("a push moves both branches or neither, and never revives a deleted one", async () => {
  const dir = makeRepo({ a: "1" });
  const repository = await Repository.create(tempDir(), cleanEnv);
  const remote = Remote.onDisk(repository, dir);
  const commit = async (text, parent = null) =>
    repository.commit(await repository.edit(null, [["f", text]]), parent, text);
  const first = await commit("first");
  const second = await commit("second", first);
  expect(await remote.push([{ ref: "refs/heads/board", from: null, to: first }])).toEqual({ kind: "pushed" });

  const late = [
    { ref: "refs/heads/board", from: null, to: second },
    { ref: "refs/heads/work", from: null, to: second },
  ];
  expect(await remote.push(late)).toEqual({ kind: "raced", moved: ["refs/heads/board"] });
  expect(await remote.refs("refs/heads/board", "refs/heads/work")).toEqual(new Map([["refs/heads/board", first]]));

  git(dir, "branch", "-D", "board");
  expect(await remote.push([{ ref: "refs/heads/board", from: first, to: second }])).toEqual({
    kind: "raced",
    moved: ["refs/heads/board"],
  });
  expect((await remote.refs("refs/heads/board")).size).toBe(0);
});

test.for(["commit_refs", "internal", "workflow-timeout"])(
  "a push that meets the fault %s is made again",
  async (fault) => {
    const github = await startGitHub({ dir: tempDir() });
    onTestFinished(github.close);
    const repository = await Repository.create(tempDir(), { ...cleanEnv, GIT_DEFAULT_HASH: "sha256" });
    const remote = Remote.overHttp(repository, github.cloneUrl, github.jobToken({ contents: "write" }));
    const to = await repository.commit(await repository.edit(null, [["f", "1"]]), null, "First");
    github.failPushes(1, fault);
    const updates = ["board", "work"].map((name) => ({ ref: `refs/heads/${name}`, from: null, to }));
    expect(await remote.push(updates)).toEqual({ kind: "pushed" });
    expect(github.git("rev-parse", "work")).toBe(to);
  },
);
