import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { actionsCache } from "../../../src/coordinator/action/cache.ts";
import { installCacheOf } from "../../../src/expert/testbed.ts";
import { installsIn } from "../../../src/testing/install/stores.ts";
import { openTestbed } from "../../../src/testing/open-testbed.ts";
import { Repository } from "../../../src/workspace/git/repository.ts";
import { removeTree } from "../../../src/workspace/remove.ts";
import { openSandbox } from "../../../src/workspace/sandbox/sandbox.ts";
import { manifest } from "../../proof/support.js";
import { cacheAccessOf } from "../../standins/github/cache.js";
import { startSite } from "../../standins/github/site.js";
import { needs } from "../../support/needs.js";
import { cleanEnv, tempDir, writeFiles } from "../../support/repos.js";

const SETUP =
  "mkdir -p node_modules ~/store && cat /proc/sys/kernel/random/uuid > ~/store/id && chmod a-w ~/store && ln -s ~/store/id node_modules/id";

/** Gives a step, which sets up in an empty folder and tells which install it has. */
async function lab(context) {
  needs(context, "bubblewrap");
  const dir = tempDir();
  const repository = await Repository.create(join(dir, "repository"), cleanEnv);
  const base = await repository.edit(null, [["package.json", manifest("node --test")]]);
  return async (installStore, { saving, saved = {}, folder = "step", setup = SETUP, home, registryToken } = {}) => {
    const scratch = join(dir, folder);
    const shell = await openSandbox({ home: join(scratch, "home"), hostEnv: cleanEnv, env: {}, ports: [], mounts: [] });
    if (home) writeFiles(join(scratch, "home"), home);
    const state = { scan: { baseline: { saved } } };
    const cache = installCacheOf({ installStore, registryToken, scratch, settings: {}, state }, saving);
    const notes = [];
    const onProgress = (text) => notes.push(text);
    const options = {
      repository,
      shell,
      scratch,
      base,
      head: base,
      commands: { setup },
      seconds: 60,
      cache,
      onProgress,
    };
    const { output, exitCode } = await (await openTestbed(options)).runCommand(base, "cat node_modules/id");
    removeTree(scratch);
    expect(exitCode).toBe(0);
    return { id: output, said: notes.join("\n") };
  };
}

test("a later job gets gate 0's install from GitHub's cache, and installs if anything is amiss", async (context) => {
  const step = await lab(context);
  const site = await startSite();
  onTestFinished(site.close);
  const storeOf = (GITHUB_JOB, mode) => {
    const { variables } = cacheAccessOf({ site, serverUrl: site.serverUrl }, { workflow: {} }, { "cache-mode": mode });
    return actionsCache({ ...variables, GITHUB_JOB });
  };
  const saving = new Map();
  expect((await step(storeOf("scan", "read"), { saving })).said).toMatch(/not saved: .*403/);
  await step(storeOf("scan", "write"), { saving, registryToken: "dummy" });
  expect([saving.size, site.cache.entries]).toEqual([0, []]);

  const { id } = await step(storeOf("scan", "write"), { saving });
  const later = (more) => step(storeOf("step", "read"), { saved: Object.fromEntries(saving), ...more });
  expect(await later()).toEqual({ id, said: "Set-up was restored." });
  expect((await later({ folder: "other" })).said).toMatch(/^Setting up/);
  expect((await later({ setup: `${SETUP} && true` })).said).toMatch(/^Setting up/);
  site.cache.entries[0].bytes = gzipSync("something else");
  expect((await later()).said).toMatch(/not the one that was saved.\nSetting up/);
  site.cache.entries.pop();
  expect((await later()).said).toMatch(/no longer has it.\nSetting up/);
});

test("within one process any step saves its install, unless something has had its HOME", async (context) => {
  const step = await lab(context);
  const store = installsIn(tempDir());
  await step(store, { home: { ".npmrc": "" } });
  expect(store.own.size).toBe(0);
  const { id } = await step(store);
  expect((await step(store)).id).toBe(id);
});
