import { expect, test } from "vitest";
import { plannedRun } from "../support/local-run.js";
import { git } from "../support/repos.js";

test("every commit of a board tells Vercel and Cloudflare Pages not to build it, wherever the project's root is", async () => {
  const files = { "apps/web/package.json": "{}", "api/vercel.json": "{}", "test/fixtures/a/package.json": "{}" };
  const { dir } = await plannedRun({ script: [], files });
  for (const commit of git(dir, "rev-list", "dg/board/local-1").split("\n")) {
    expect(git(dir, "log", "-1", "--format=%B", commit)).toMatch(/^\[CF-Pages-Skip\].*\[skip ci\]/s);
    const optOuts = git(dir, "ls-tree", "-r", "--name-only", commit).match(/.*vercel\.json/g);
    expect(optOuts).toEqual(["api/vercel.json", "apps/web/vercel.json", "vercel.json"]);
    for (const path of optOuts)
      expect(JSON.parse(git(dir, "show", `${commit}:${path}`))).toEqual({ git: { deploymentEnabled: false } });
  }
});
