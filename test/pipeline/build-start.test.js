import { join } from "node:path";
import { expect, test } from "vitest";
import { LOG_PATH, writeLines } from "../../src/blackboard/log.ts";
import { latestBuild } from "../../src/coordinator/commands.ts";
import { refuseOtherStack } from "../../src/coordinator/other-stack.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { History } from "../support/histories.js";
import { cleanEnv, commitFiles, git, makeRepo, tempDir } from "../support/repos.js";

async function remoteOf(dir) {
  git(dir, "config", "uploadpack.allowFilter", "true");
  return Remote.overHttp(await Repository.create(join(tempDir(), "store.git"), cleanEnv), `file://${dir}`, "dummy");
}

test.for([
  ["Java", { "pom.xml": "", "src/main/java/A.java": "" }],
  ["Gradle in a folder", { "app/build.gradle.kts": "" }, "app/build.gradle.kts"],
  ["Elixir", { "mix.exs": "", "lib/a.ex": "" }, "mix.exs"],
  ["Gradle with a test", { "build.gradle": "", "src/test/java/ATest.java": "" }],
  ["Rust in a folder, beside CMake", { "CMakeLists.txt": "", "a/src/main.rs": "#[tokio::test]\nfn a() {}" }],
  ["Node with a native part", { "package.json": "{}", "native/CMakeLists.txt": "" }],
  ["only a sample", { "examples/pom.xml": "" }],
])("a build is refused only where no starter fits and there is no test: %s", async ([, files, manifest]) => {
  const dir = makeRepo(files);
  const refusal = await refuseOtherStack(await remoteOf(dir), git(dir, "rev-parse", "HEAD").trim()).catch(
    (error) => error,
  );
  if (!manifest) return expect(refusal).toBeUndefined();
  expect([refusal.message, refusal.fix]).toEqual([
    expect.stringContaining(`${manifest} has no tests`),
    expect.stringContaining("one passing test"),
  ]);
});

test("the build to continue is the latest, whatever has run since", async () => {
  const dir = makeRepo({ "README.md": "" });
  for (const [run, flow] of Object.entries({ "1-1": "idea", "1-2": "idea", "1-3": "bug", "2-1": "bug" })) {
    git(dir, "checkout", "--quiet", "-b", `dg/board/${run}`);
    commitFiles(dir, { [LOG_PATH]: writeLines(new History({ run, flow }).entries) });
  }
  const host = { remote: await remoteOf(dir) };
  expect([(await latestBuild(host, "1")).run, await latestBuild(host, "2")]).toEqual(["1-2", undefined]);
});
