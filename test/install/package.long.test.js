import { createHmac, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { load } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { issue } from "../../examples/feature/scenario.js";
import { inheritedEnv } from "../../src/workspace/sandbox/environment.ts";
import { machine } from "../cli/machine.js";
import { withoutTestPackages } from "../support/install.js";
import { FEW_MUTANTS, featureRepo } from "../support/local-run.js";
import { cleanEnv, commitFiles, git, tempDir, writeFiles } from "../support/repos.js";

const ROOT = join(import.meta.dirname, "../..");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** npm needs the way to its registry, and HOME for its cache. */
const npmEnv = { ...cleanEnv, ...inheritedEnv(process.env, true), HOME: process.env.HOME };
const npm = (cwd, ...args) =>
  execa("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env: npmEnv, extendEnv: false });

/** A repository of the project's source as it stands, with nothing built. */
function sourceRepository() {
  const dir = tempDir();
  const paths = git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").split("\n");
  for (const path of paths) if (existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(dir, path));
  git(dir, "init", "--quiet", "--initial-branch=main");
  commitFiles(dir, {});
  return dir;
}

function withPackages(dir) {
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  return dir;
}

async function install(what, ...flags) {
  const prefix = tempDir();
  await npm(prefix, "install", "--prefix", prefix, ...flags, what);
  return join(prefix, flags.includes("--global") ? "bin/dg" : "node_modules/.bin/dg");
}

async function expectServes(dg, options) {
  // The App must start even while GitHub is down, which spares this test a registered one.
  const github = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
  await once(github, "listening");
  onTestFinished(() => github.close());
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const env = {
    ...{
      APP_ID: "1",
      WEBHOOK_SECRET: "dummy-secret",
      PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }),
    },
    ...{ HOST: "127.0.0.1", PORT: "0", GHE_HOST: `127.0.0.1:${github.address().port}`, GHE_PROTOCOL: "http" },
  };
  const server = execa(dg, ["serve"], options(tempDir(), env));
  onTestFinished(() => server.kill("SIGKILL"));
  const url = await new Promise((resolve, reject) => {
    server.stdout.on("data", (text) => {
      const [, address] = /Listening on (http:[/\d.:]+)/.exec(text) ?? [];
      if (address) resolve(address);
    });
    server.then(({ all }) => reject(new Error(all)));
  });
  const deliver = (secret) => {
    const signature = `sha256=${createHmac("sha256", secret).update("{}").digest("hex")}`;
    const headers = { "x-github-event": "ping", "x-github-delivery": "1", "x-hub-signature-256": signature };
    return fetch(url, { method: "POST", headers: { ...headers, "content-type": "application/json" }, body: "{}" });
  };
  expect([(await deliver("dummy-secret")).ok, (await deliver("another")).ok]).toEqual([true, false]);
}

async function expectWorks(dg) {
  const { options } = await machine();
  const dir = featureRepo(FEW_MUTANTS);
  const say = async (...args) => {
    const { all, exitCode } = await execa(dg, args, options(dir));
    expect(exitCode, all).toBe(0);
    return all;
  };
  expect(await say("init", "--yes")).toMatch(/tests? pass/);
  commitFiles(dir, {});
  expect(await say("run", "--no-sandbox", `${issue.title}\n\n${issue.body}`)).toContain("2 of 2 requirements proven");
  expect(JSON.parse(await say("verify", "--base", "main", "--head", "dg/work/local-1", "--json")).verdict).toBe(
    "proven",
  );
  await expectServes(dg, options);
}

test("installed from npm pack, init, run, verify and serve work", async () => {
  const source = withPackages(sourceRepository());
  await npm(source, "pack");
  await expectWorks(await install(join(source, `dev-genius-${version}.tgz`), "--global"));
});

test("installed from a git URL, they work too", async () => {
  const source = sourceRepository();
  await withoutTestPackages(source);
  commitFiles(source, {});
  await expectWorks(await install(`git+file://${source}`));
});

test("a release puts the bundle on the tag, once, and leaves main without it", async () => {
  const { jobs } = load(readFileSync(join(ROOT, ".github/workflows/release.yml"), "utf8"));
  const origin = tempDir();
  git(origin, "clone", "--quiet", "--bare", sourceRepository(), ".");
  const main = git(origin, "rev-parse", "main");
  function checkout() {
    const dir = tempDir();
    git(dir, "clone", "--quiet", "--depth=1", "--no-tags", `file://${origin}`, ".");
    return dir;
  }
  const env = { ...cleanEnv, HOME: tempDir(), GITHUB_TOKEN: "dummy-token" };
  const play = (job, name, cwd) =>
    execa("bash", ["-e", "-c", job.steps.find((step) => step.name === name).run], { cwd, env, extendEnv: false });
  const built = withPackages(checkout());
  await play(jobs.build, "Build", built);
  async function tag(files = {}) {
    const dir = checkout();
    cpSync(join(built, "dist"), join(dir, "dist"), { recursive: true });
    writeFiles(dir, files);
    await play(jobs.tag, "Put the bundle on the tag", dir);
  }
  await tag();

  const tags = [`v${version}`, `v${version.split(".")[0]}`];
  const released = git(origin, "rev-parse", ...tags);
  expect(git(origin, "rev-parse", "main", ...tags.map((name) => `${name}~`)).split("\n")).toEqual([main, main, main]);
  const { runs } = load(git(origin, "show", `${tags[1]}:action.yml`));
  expect(git(origin, "ls-tree", "--name-only", tags[1], runs.main)).toBe(runs.main);
  await expect(tag({ "dist/other": "" })).rejects.toThrow("already exists");
  expect(git(origin, "rev-parse", ...tags)).toBe(released);

  const dg = await install(`git+file://${origin}#${tags[0]}`, "--global");
  const { stdout } = await execa(dg, ["init", "--dry-run"], { cwd: featureRepo(), env, extendEnv: false });
  expect(stdout).toContain(`Dev-Genius ${version}`);
});
