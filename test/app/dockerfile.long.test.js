import { chmodSync, copyFileSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { GitHubApp } from "../standins/github/app.js";
import { startGitHub } from "../standins/github/index.js";
import { PATH } from "../standins/github/job.js";
import { startSite } from "../standins/github/site.js";
import { withoutTestPackages } from "../support/install.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { MANIFEST, variablesFor } from "./serve.js";

const ROOT = join(import.meta.dirname, "../..");
const FROM_CACHE = { npm_config_prefer_offline: "true", npm_config_audit: "false" };
const linesOf = (name) => readFileSync(join(ROOT, name), "utf8").match(/^[^#\n].*/gm);

/** Carries out the Dockerfile with a folder for each stage. The host stands in for the base image and for apt. */
async function replay() {
  const allowed = linesOf(".dockerignore").flatMap((line) => (line.startsWith("!") ? line.slice(1) : []));
  const context = tempDir();
  for (const path of allowed) cpSync(join(ROOT, path), join(context, path), { recursive: true });
  await withoutTestPackages(context);
  const stages = {};
  let stage;
  for (const line of linesOf("Dockerfile")) {
    const [instruction, ...words] = line.split(" ");
    const [, asJson] = / CMD (.*)/.exec(` ${line}`) ?? [];
    if (instruction === "FROM") {
      stage = { root: tempDir(), env: {} };
      stages[words[2] ?? "last"] = stage;
    } else if (instruction === "WORKDIR") {
      stage.cwd = join(stage.root, words[0]);
      mkdirSync(stage.cwd, { recursive: true });
    } else if (instruction === "COPY") {
      const [, from] = /^--from=(.+)/.exec(words[0]) ?? [];
      const [sources, target] = [words.slice(from ? 1 : 0, -1), words.at(-1)];
      for (const source of sources)
        cpSync(
          join(stages[from]?.root ?? context, source),
          join(stage.cwd, target, target.endsWith("/") ? source : ""),
          {
            recursive: true,
            verbatimSymlinks: true,
          },
        );
    } else if (instruction === "RUN") {
      // npm needs this machine's own way to a registry.
      if (words[0] !== "apt-get")
        await execa("sh", ["-c", words.join(" ")], { cwd: stage.cwd, env: { PATH, ...FROM_CACHE } });
    } else if (instruction === "ENV")
      Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.split("="))));
    else stage[instruction] = asJson ? JSON.parse(asJson) : words[0];
  }
  return stage;
}

test("the Dockerfile's steps give an App that works as its user, passes its health check and stops cleanly", async () => {
  const image = await replay();
  expect(image.EXPOSE).toBe(image.env.PORT);
  const [uid, gid] = image.USER.split(":").map(Number);
  expect(uid).toBeGreaterThan(0);
  const site = await startSite();
  const github = await startGitHub({ site, dir: tempDir() });
  onTestFinished(site.close);
  github.openIssue({ title: "A wish" });
  const app = new GitHubApp(site, MANIFEST);
  app.install([github]);

  const TMPDIR = tempDir();
  chmodSync(TMPDIR, 0o1777);
  chmodSync(image.root, 0o755);
  // The host's Node may be where that user cannot reach it.
  const node = join(image.root, "node");
  cpSync(process.execPath, node);
  // A Node that is built as shared libraries looks for them from its own folder.
  const libraries = join(image.root, "libraries");
  mkdirSync(libraries);
  const linked = process.report.getReport().sharedObjects.filter((path) => !/^(linux-|\/(usr\/)?lib)/.test(path));
  for (const path of linked.filter((each) => !each.endsWith(".node")))
    copyFileSync(path, join(libraries, basename(path)));
  const moved = { LD_LIBRARY_PATH: libraries, OPENSSL_CONF: "/dev/null" };
  const inImage = ([program, ...args], env) => {
    expect(program).toBe("node");
    const user = process.getuid() === 0 && { uid, gid };
    const variables = { ...cleanEnv, TMPDIR, ...moved, ...image.env, HOST: "127.0.0.1", ...env };
    return execa(node, args, { cwd: image.cwd, env: variables, extendEnv: false, reject: false, ...user });
  };
  expect((await inImage(image.CMD)).stderr).toContain("APP_ID (not set)");

  const running = inImage(image.CMD, { ...variablesFor(app), PORT: "0" });
  onTestFinished(() => running.kill("SIGKILL"));
  let output = "";
  running.stdout.on("data", (text) => {
    output += text;
  });
  await expect.poll(() => output, { timeout: 120_000 }).toContain("Listening on");
  const [, PORT] = /Listening on http:.*?:(\d+)"/.exec(output);
  expect((await inImage(image.HEALTHCHECK, { PORT })).exitCode).toBe(0);
  app.url = `http://127.0.0.1:${PORT}/api/github/webhooks`;
  github.comment(1, "maintainer", "/dg help");
  await expect.poll(() => github.comments(1), { timeout: 120_000 }).toHaveLength(2);
  running.kill("SIGTERM");
  expect((await running).exitCode).toBe(0);
  expect((await inImage(image.HEALTHCHECK, { PORT })).exitCode).toBe(1);
});
