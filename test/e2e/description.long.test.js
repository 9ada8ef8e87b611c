import { expect, onTestFinished, test } from "vitest";
import { pullCustoms } from "../../src/coordinator/pull-customs.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { clientOf } from "../github/connect.js";
import { startCounting } from "../support/counted.js";
import { bridgeGit } from "../support/git-bridge.js";
import { needs } from "../support/needs.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { featureStage } from "../support/stage.js";

bridgeGit();

const FOLDER = ".github/PULL_REQUEST_TEMPLATE";
const FILES = {
  "CLAUDE.md": "@docs/gone.md\n",
  "AGENTS.md": Array.from({ length: 40 }, (_, n) => `## Topic ${n}\n\n${"Keep to this rule. ".repeat(40)}`).join(
    "\n\n",
  ),
  [`${FOLDER}/bug.md`]: "## The bug\n",
  [`${FOLDER}/broken.md`]: "\0",
  [`${FOLDER}/Feature.md`]:
    "\ufeff## Description\r\n<!-- Say what. -->\r\n\r\nResolves #\r\n\r\n## Checklist\r\n- [ ] I added tests\r\n- [ ] Lint passes\r\n- [ ] I signed the CLA\r\n",
};

test("the pull request fills the template, is filed like its issue, asks for a review, and closes the issue", async (context) => {
  needs(context, "bubblewrap");
  const { counts, files, env, close } = await startCounting();
  onTestFinished(close);
  const stage = await featureStage({ files, sandbox: true });
  stage.configure({ env });
  const { github } = stage;
  github.commit(FILES);
  for (const label of ["enhancement", "needs triage", "automerge"]) github.label(1, "maintainer", label);
  github.setMilestone(1, "v2");
  await stage.say("/dg run");
  expect(counts).toEqual({ installs: 1, wholeRuns: 2 });
  expect(github.runs.filter(({ inputs }) => inputs.cache).map(({ display_title }) => display_title)).toEqual([
    expect.stringContaining("gate 0"),
  ]);

  const [{ body, milestone, requested_reviewers }] = github.pulls;
  expect(body).toMatch(
    /^## Description\n\n.*Start with `src\/duration.js`.*Resolves #1.*\*\*2 of 2 requirements proven/s,
  );
  expect(body.match(/- \[.\].*/g)).toEqual(["- [x] I added tests", "- [ ] Lint passes", "- [ ] I signed the CLA"]);
  expect(body).toContain("broken.md` could not be read: it is not UTF-8 text");
  expect(body).toContain("Guidance was cut to fit `conventions.guidanceTokens`: `AGENTS.md`");
  expect(body).toContain("`docs/gone.md` could not be read");
  expect(body).not.toContain("Say what");
  expect([github.labels(2), milestone.title, requested_reviewers[0].login]).toEqual([
    ["enhancement"],
    "v2",
    "maintainer",
  ]);
  github.mergePull(2);
  const { api, repo } = clientOf(github);
  expect((await api.issues.get({ ...repo, issue_number: 1 })).data.state).toBe("closed");

  const remote = Remote.onDisk(await Repository.create(tempDir(), cleanEnv), github.gitDir);
  const host = { remote, defaultHead: () => remote.headAsSeen("main") };
  const off = { pullRequestTemplate: "none", labels: [], milestone: false, requestReview: false };
  expect(await pullCustoms(host, off, { labels: ["bug"], milestone: 1, by: "maintainer" })).toEqual({
    templates: [],
    unread: [],
    labels: [],
  });
  expect((await pullCustoms(host, { pullRequestTemplate: `${FOLDER}/bug.md` })).templates).toEqual([
    { path: `${FOLDER}/bug.md`, text: "## The bug\n" },
  ]);
  expect((await pullCustoms(host, { pullRequestTemplate: "gone.md" })).unread).toMatchObject([{ path: "gone.md" }]);
});
