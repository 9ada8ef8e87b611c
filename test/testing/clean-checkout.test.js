import { execSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CleanCheckout } from "../../src/testing/clean-checkout.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, git, tempDir } from "../support/repos.js";

test("a run finds nothing of the one before, and untouched files are not written again", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const files = { "same.js": "1", "forged.js": "2", "gone.js": "3", "lib/a.js": "4", "mode.js": "5", "old.js": "6" };
  const first = await repository.edit(null, Object.entries(files));
  const second = await repository.edit(first, Object.entries({ "old.js": null, "new.js": "7" }));
  const clean = new CleanCheckout(repository, realpathSync(tempDir()));
  const run = (script) => execSync(script, { cwd: clean.root, env: cleanEnv });
  await clean.setUp(first, async () => run("mkdir node_modules && printf 8 > node_modules/x.js"));
  await clean.load(first);
  const { ctimeMs } = lstatSync(join(clean.root, "same.js"));

  const outside = tempDir();
  run(`touch -r forged.js time && printf 9 > forged.js && touch -r time forged.js
    rm -r gone.js lib && ln -s ${outside} lib && chmod +x mode.js
    printf 9 > node_modules/x.js && mkdir -p made/deep && echo x >> .git/config`);
  await clean.load(second);

  const { "old.js": _, ...expected } = { ...files, "new.js": "7", "node_modules/x.js": "8" };
  for (const [path, text] of Object.entries(expected)) expect(readFileSync(join(clean.root, path), "utf8")).toBe(text);
  expect(git(clean.root, "status", "--porcelain")).toBe("?? node_modules/");
  expect(existsSync(join(clean.root, "made"))).toBe(false);
  expect(readdirSync(outside)).toEqual([]);
  expect(lstatSync(join(clean.root, "same.js")).ctimeMs).toBe(ctimeMs);
});
