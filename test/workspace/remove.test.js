import { chmodSync, existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CleanCheckout } from "../../src/testing/clean-checkout.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { withScratch } from "../../src/workspace/sandbox/process.ts";
import { cleanEnv, tempDir, writeFiles } from "../support/repos.js";

const NOBODY = 65_534;

/** Root may remove anything, so it would not show the fault. */
async function asOrdinaryUser(work) {
  if (process.geteuid() !== 0) return work();
  process.seteuid(NOBODY);
  try {
    return await work();
  } finally {
    process.seteuid(0);
  }
}

test("a scratch folder goes although a command left parts of it read-only, and what it links to is untouched", () =>
  asOrdinaryUser(async () => {
    const outside = tempDir();
    chmodSync(outside, 0o500);
    const used = await withScratch(async (scratch) => {
      writeFiles(scratch, { "go/pkg/mod/a@v1/inner/a.go": "", "closed/file": "" });
      symlinkSync(outside, join(scratch, "go/pkg/mod/a@v1/link"));
      for (const folder of ["go/pkg/mod/a@v1/inner", "go/pkg/mod/a@v1", "."]) chmodSync(join(scratch, folder), 0o555);
      chmodSync(join(scratch, "closed"), 0);
      return scratch;
    });
    expect(existsSync(used)).toBe(false);
    expect(statSync(outside).mode & 0o777).toBe(0o500);
  }));

test("the clean checkout is put back although a run left folders read-only", () =>
  asOrdinaryUser(async () => {
    const dir = tempDir();
    const repository = await Repository.create(join(dir, "repository"), cleanEnv);
    const tree = await repository.edit(null, [["src/a.txt", "a"]]);
    const clean = new CleanCheckout(repository, dir);
    const lock = (...folders) => {
      for (const folder of folders) chmodSync(join(clean.root, folder), 0o555);
    };
    await clean.setUp(tree, async (root) => writeFiles(root, { "node_modules/a/kept": "", "cache/a/kept": "" }));
    writeFiles(clean.root, { "node_modules/a/new": "", "cache/a/new": "", "src/new": "" });
    lock("node_modules/a", "cache/a", "cache", "src");
    await clean.load(tree);
    const names = ["node_modules/a", "cache/a", "src"].map((folder) => readdirSync(join(clean.root, folder)));
    expect(names).toEqual([["kept"], ["kept"], ["a.txt"]]);
  }));
