import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { call, lock, submit, turn, write } from "../../examples/feature/scenario.js";
import * as idea from "../../examples/idea/scenario.js";
import { summarise } from "../demo/stage.js";
import { caches } from "../proof/support.js";
import { bridgeGit } from "../support/git-bridge.js";
import { needs } from "../support/needs.js";
import { cleanEnv, git, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const emptyStage = (script, more) => featureStage({ repo: tempDir(), issue: idea.issue, script, ...more });
const briefOf = (stage, step, index = 0) =>
  stage.model.requestsOf(step).filter(({ messages }) => messages.length === 1)[index].messages[0].content[0].text;
const toolsOf = (stage, step) => stage.model.requestsOf(step)[0].tools;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

test("one sentence in an empty repository becomes a service that starts", async (context) => {
  needs(context, "bubblewrap");
  const stage = await emptyStage(idea.script, { sandbox: true });
  for (const comment of idea.comments) await stage.say(comment);

  const { outcome, statuses, pullRequest } = summarise(stage);
  expect(stage.model.unused(), stage.lastPost()).toEqual([]);
  expect(outcome, stage.lastPost()).toBe("done");
  expect(statuses.map(({ state }) => state)).toEqual(Array(9).fill("success"));
  expect(pullRequest.body).toContain("3 of 3 requirements proven");
  expect(pullRequest.body).toContain("The product starts: /health answered 200");
  expect(Math.max(...Object.values(stage.model.firstRequests()))).toBeLessThanOrEqual(8000);

  // Later experts get summaries, and only those who build on a document get all of it.
  expect(briefOf(stage, "qa")).toContain(idea.design.summary);
  expect(briefOf(stage, "qa")).not.toContain(idea.design.data);
  expect(briefOf(stage, "plan")).toContain(idea.design.data);
  const blocked = toolsOf(stage, "qa").find(({ name }) => name === "blocked");
  expect(blocked.input_schema.properties.cause.enum).toContain("REVISION_NEEDED:prd");

  const clone = tempDir();
  git(
    clone,
    "clone",
    "--quiet",
    "--branch",
    pullRequest.head,
    stage.github.git("rev-parse", "--absolute-git-dir").trim(),
    ".",
  );
  expect(git(clone, "log", "--reverse", "--format=%s", "origin/main..").split("\n")[0]).toBe("Set up the tests");
  const PORT = await freePort();
  const product = spawn(process.execPath, [join(clone, "src/main.js")], { env: { ...cleanEnv, PORT } });
  onTestFinished(() => product.kill());
  await vi.waitFor(async () => expect((await fetch(`http://127.0.0.1:${PORT}/health`)).status).toBe(200), 60_000);
});

const LANGUAGES = {
  python: {
    source: "greet.py",
    stub: "def greet(name):\n    pass\n",
    code: 'def greet(name):\n    return "Hello, " + name\n',
    tests: (name) => [
      `tests/test_${name}.py`,
      `import unittest\nfrom greet import greet\n\n\nclass Greet(unittest.TestCase):\n    def test_${name}(self):\n        self.assertEqual(greet("${name}"), "Hello, ${name}")\n`,
      `tests/test_${name}.py > Greet > test_${name}`,
    ],
  },
  go: {
    source: "greet.go",
    stub: 'package app\n\nfunc Greet(name string) string { return "" }\n',
    code: 'package app\n\nfunc Greet(name string) string { return "Hello, " + name }\n',
    tests: (name) => [
      `${name}_test.go`,
      `package app\n\nimport "testing"\n\nfunc Test_${name}(t *testing.T) {\n\tif Greet("${name}") != "Hello, ${name}" {\n\t\tt.Fatal("wrong greeting")\n\t}\n}\n`,
      `${name}_test.go > Test_${name}`,
    ],
  },
};

test.for(Object.keys(LANGUAGES))("a quick build in %s, by the core roles, asks nothing", async (starter, context) => {
  needs(context, starter === "go" ? "go" : "python3");
  const { source, stub, code, tests } = LANGUAGES[starter];
  const [own, qa] = [tests("own"), tests("other")];
  const requirement = { id: "FR-1", text: "It greets by name", criteria: ["`own` gives `Hello, own`"] };
  const task = {
    ...idea.tasks.server,
    files: { create: [source], modify: [], test: [own[0]] },
    criteria: [{ id: "AC-1", requirement: "FR-1", text: requirement.criteria[0], check: "test" }],
  };
  const components = [{ name: "Greeter", path: source, purpose: "Greets", requirements: ["FR-1"] }];
  const cite = ([, , id]) => [{ criterion: "AC-1", tests: [id] }];
  const stage = await emptyStage(
    [
      ["prd", [submit({ ...idea.prd, userInterface: false, requirements: [requirement] })]],
      ["design", [submit({ ...idea.design, starter, components, product: undefined })]],
      ["plan", [submit(idea.planOf(task))]],
      ["architecture", [submit(idea.signOffs(task))]],
      [
        "develop",
        [
          turn(write(...own), write(source, stub), lock),
          turn(write(source, code)),
          submit({ summary: "Greets.", evidence: cite(own) }),
        ],
      ],
      ["qa", [turn(write(...qa)), submit({ evidence: cite(qa) })]],
      idea.clean,
    ],
    { files: { ".github/dev-genius.yml": JSON.stringify({ sandbox: { env: { GOCACHE: caches.GOCACHE } } }) } },
  );
  await stage.say("/dg build --quick --roles core");
  expect(summarise(stage).outcome, stage.lastPost()).toBe("done");
  expect(summarise(stage).pullRequest.body).toContain("1 of 1 requirement proven");
  expect(toolsOf(stage, "prd").map(({ name }) => name)).not.toContain("ask");
});

test("a build continues from the last one's documents, with a pack's own expert", async () => {
  const threats = { summary: "Messages are untrusted.", sections: [{ heading: "Markup", text: "Escape it." }] };
  const objection = { document: "design", problem: "Nothing bounds the list.", fix: "Keep the last 100." };
  const stage = await emptyStage(
    [
      ["brief", [submit(idea.brief)]],
      ["prd", [submit(idea.prd)]],
      ["design", [submit(idea.design)]],
      ["note", [submit(threats)]],
      ["tech-review", [submit({ ...idea.techReview, objections: [objection] })]],
      ["design", [submit({ ...idea.design, data: "The last 100 messages" })], objection.fix],
      ["note", [submit(threats)]],
      ["tech-review", [submit(idea.techReview)]],
      ["note", [submit(threats)]],
      ["plan", [turn(call("ask", { question: "Which port?", options: ["3000", "8080"] }))]],
    ],
    {
      files: {
        ".github/dev-genius.yml":
          "pack: ours\npacks:\n  ours:\n    extends: api-only\n    steps:\n      threats: { prompt: List the threats., needs: [design], before: [tech-review] }\n",
      },
    },
  );
  await stage.say("/dg build --continue-from development");
  expect(stage.lastPost()).toContain("there is no earlier build to continue");
  expect(stage.branches()).toEqual([]);

  await stage.say("/dg build");
  await stage.say("/dg approve");
  expect(stage.lastPost()).toContain("Please approve the PRD, design and threats");
  expect(briefOf(stage, "tech-review")).toContain(threats.summary);
  const design = stage.github.git("show", "dg/board/1-1:.dev-genius/blackboard/documents/design.md");
  expect(design).toMatch(/The last 100 messages.*STALE — gen-\d.*An array in memory/s);

  await stage.say("/dg cancel");
  await stage.say("/dg build --continue-from development");
  expect(stage.lastPost()).toContain("Which port?");
  expect(briefOf(stage, "plan")).toContain("The last 100 messages");
  expect(stage.model.unused()).toEqual([]);
});
