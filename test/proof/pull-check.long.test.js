import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { nodeExecutor, startGitHub } from "../standins/github/index.js";
import { bundles } from "../support/bundles.js";
import { needs } from "../support/needs.js";
import { tempDir } from "../support/repos.js";
import { manifest, nodeTests } from "./support.js";

const tests = (...lines) => nodeTests('import { sum } from "./sum.js";', ...lines);
const ONE = 'test("one", () => assert.equal(sum(0, 1), 1));';
const FILES = {
  "package.json": manifest("node --test"),
  "sum.js": "export const sum = (a, b) => a + b;",
  "sum.test.js": tests(ONE, 'test("two", () => assert.equal(sum(1, 1), 2));'),
};

async function stage(files, inputs) {
  const github = await startGitHub({ dir: tempDir(), from: join(bundles(), "install"), files: FILES });
  onTestFinished(github.close);
  const pull = github.openPull({ by: "outsider", title: "Tidy", files });
  /** Runs the newest run of the check, as "Re-run job" does if it has run before. */
  async function check() {
    github.queue.splice(
      0,
      github.queue.length,
      github.runs.findLast(({ path }) => path.endsWith("verify.yml")),
    );
    return (await github.drain(nodeExecutor({ inputs })))[0];
  }
  function say(by, body) {
    github.advance(5);
    return github.comment(pull.number, by, body);
  }
  return { github, pull, check, say };
}

test("only a writer's label makes a pull request a refactor, judged in the sandbox from its merge base", async (context) => {
  needs(context, "bubblewrap");
  const { github, pull, check } = await stage({ "sum.js": "export const sum = (a, b) => b + a;" });
  github.commit({ "later.test.js": tests(ONE) });
  github.label(pull.number, "outsider", "dg:refactor");
  expect(await check()).toMatchObject({
    conclusion: "failure",
    log: expect.stringContaining("::error title=no-red,file=sum.js,line=1::"),
  });
  github.unlabel(pull.number, "maintainer", "dg:refactor");
  github.label(pull.number, "maintainer", "dg:refactor");
  expect(await check()).toMatchObject({ conclusion: "success", log: expect.stringContaining("preserved: ") });
});

test("a lost test is accepted by a writer's unedited approval of that head, and by no other", async () => {
  const { github, pull, check, say } = await stage({ "sum.test.js": tests(ONE) }, { sandbox: "false" });
  say("outsider", "/dg approve");
  const { id } = say("maintainer", "Looking.");
  github.advance(5);
  github.editComment(id, "/dg approve");
  expect(await check()).toMatchObject({ conclusion: "failure", log: expect.stringContaining("comments /dg approve") });
  say("maintainer", "/dg approve");
  expect(await check()).toMatchObject({
    conclusion: "success",
    log: expect.stringContaining("::warning title=changed-expectation"),
  });
  github.advance(5);
  github.commit({ "README.md": "Sums." }, { branch: pull.head.ref });
  expect((await check()).conclusion).toBe("failure");
});
