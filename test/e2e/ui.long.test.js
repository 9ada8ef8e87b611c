import { expect, test } from "vitest";
import * as ui from "../../examples/ui/scenario.js";
import { machine } from "../cli/machine.js";
import { summarise } from "../demo/stage.js";
import { bridgeGit } from "../support/git-bridge.js";
import { needs } from "../support/needs.js";
import { git, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const imagesIn = (request) => JSON.stringify(request).split('"type":"image"').length - 1;

test("a screenshot of a fault in styling leads to a pull request with before and after", async (context) => {
  needs(context, "bubblewrap", "chromium");
  const { issue, files, attachments, script } = ui;
  const dir = tempDir();
  const stage = await featureStage({ dir, issue, files, attachments, script, sandbox: true });
  const { github, model } = stage;
  github.label(1, "maintainer", ui.label);
  await stage.drain();
  const { outcome, pullRequest } = summarise(stage);
  expect([outcome, model.unused()]).toEqual(["done", []]);

  expect(imagesIn(model.requestsOf("plan")[0])).toBe(1);
  for (const step of ["develop", "qa"]) {
    const answer = model.requestsOf(step)[1].messages.at(-1);
    expect(imagesIn(answer)).toBe(1);
    expect(JSON.stringify(answer)).toMatch(/Console errors:\\nnone.*Not a duration: /);
  }
  expect(pullRequest.body).toMatch(/0 of 1 requirement proven, 1 attested.*### Before and after.*and pictured at/s);
  const shown = [...pullRequest.body.matchAll(/\/blob\/(\w+)\/([^)?]+\.png)\?raw=true/g)];
  const ids = shown.map(([, commit, path]) => github.git("rev-parse", `${commit}:${path}`).trim());
  expect(new Set(ids).size).toBe(2);
  expect(github.git("diff", "--name-only", "main", "dg/work/1-1").trim()).toBe("demo/demo.css");

  git(dir, "clone", "--quiet", "repo.git", "clone");
  const { stdout } = await (await machine([])).dg(`${dir}/clone`, ["report", "--run", "1-1", "--html"]);
  expect(stdout.match(/<img alt="[^"]+" src="data:image\/png;base64,iVBOR/g)).toHaveLength(2);
});

test("in a repository with no tests, a fix of styling sets none up", async (context) => {
  needs(context, "bubblewrap", "chromium");
  const files = { ...ui.files, "test/duration.test.js": null, "package.json": '{ "type": "module" }\n' };
  const stage = await featureStage({ issue: ui.issue, files, script: ui.script, sandbox: true });
  await stage.say("/dg fix");
  expect(stage.lastPost()).toMatch(/because it has no tests to check it.*only its pictures show/s);
  await stage.say("/dg approve");
  const { outcome, pullRequest } = summarise(stage);
  expect(outcome, stage.lastPost()).toBe("done");
  expect(pullRequest.body).toMatch(/No test shows this change.*### Before and after/s);
  expect(stage.github.git("diff", "--name-only", "main", "dg/work/1-1").trim()).toBe("demo/demo.css");
});
