import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storeAs } from "../../src/workspace/git/attributes.ts";
import { Checkout } from "../../src/workspace/git/checkout.ts";
import { merge } from "../../src/workspace/git/merge.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, git, makeRepo, tempDir, writeFiles } from "../support/repos.js";

const RULES = {
  ".gitattributes": "* text=auto\n*.bat text eol=crlf\n*.c ident\n*.rc text working-tree-encoding=UTF-16LE-BOM\n",
  "raw/.gitattributes": "* -text\n",
};
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

async function open(files) {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const edit = (from, edits) => repository.edit(from, Object.entries(edits));
  const tree = await edit(null, files);
  const checkout = await Checkout.create(repository, tree, tempDir());
  const read = (path) => readFileSync(join(checkout.root, path));
  return { repository, edit, tree, checkout, root: checkout.root, read };
}

test("a checkout holds what git's own would, and its git sees no change", async () => {
  const { root, read } = await open({ ...RULES, "a.bat": "a\n", "raw/a.bat": "a\n", "a.c": "$Id$", "a.rc": "é" });
  expect([`${read("a.bat")}`, `${read("raw/a.bat")}`, read("a.rc")]).toEqual(["a\r\n", "a\n", utf16("é")]);
  expect(`${read("a.c")}`).toMatch(/^\$Id: \w{40} \$$/);
  expect(git(root, "status", "--short")).toBe("");
});

test("a snapshot holds what git add would", async () => {
  const files = { "a.js": "a\r\n", "a.bat": "a\r\n", "raw/a.js": "a\r\n", "a.c": "$Id: 1 $", "a.rc": utf16("é") };
  const { root, checkout } = await open(RULES);
  writeFiles(root, files);
  expect(await checkout.snapshot()).toBe(git(makeRepo({ ...RULES, ...files }), "rev-parse", "HEAD^{tree}"));
});

test("files that are stored against the rules stay as they are until somebody changes them", async () => {
  const odd = { "a.bat": "a\r\nb\n", "a.c": "$Id: 1 $", "a.rc": utf16("é"), "a.txt": "a\r\n" };
  const { repository, root, read, tree, checkout } = await open({ ...RULES, ...odd });
  const before = Object.fromEntries(Object.keys(odd).map((path) => [path, read(path)]));
  expect(await checkout.snapshot()).toBe(tree);
  writeFiles(root, { "a.bat": "c\r\n" });
  expect(await repository.read(await checkout.snapshot(), "a.bat")).toBe("c\n");
  writeFiles(root, before);
  expect(await checkout.snapshot()).toBe(tree);
  writeFiles(root, { ...before, ".gitattributes": "* text\n" });
  expect(await repository.changes(tree, await checkout.snapshot())).toMatchObject([{ path: ".gitattributes" }]);
});

test("a switch to other rules rewrites the files that they cover", async () => {
  const { edit, tree, checkout, read } = await open({ "sub/a.bat": "a\n" });
  await checkout.switchTo(await edit(tree, { "sub/.gitattributes": "*.bat eol=crlf\n" }));
  expect(`${read("sub/a.bat")}`).toBe("a\r\n");
  await checkout.switchTo(tree);
  expect(`${read("sub/a.bat")}`).toBe("a\n");
});

test("a file that is not in the encoding that its rule names is a problem for its writer", async () => {
  const { root, checkout } = await open({ ".gitattributes": "*.rc working-tree-encoding=UTF-16\n" });
  writeFileSync(join(root, "a.rc"), "plain");
  await expect(checkout.snapshot()).rejects.toMatchObject({
    kind: "usage",
    message: expect.stringContaining("BOM is required in 'a.rc'"),
  });
});

test("a file that a program wrote is stored by the rules, and not at all under a filter", async () => {
  const { repository, edit, tree } = await open({ ".gitattributes": "*.json text eol=crlf\n*.lock filter=lfs\n" });
  const stored = await edit(tree, { "a.json": await storeAs(repository, tree, "a.json", "{}\r\n") });
  expect(await repository.read(stored, "a.json")).toBe("{}\n");
  await expect(storeAs(repository, tree, "a.lock", "")).rejects.toThrow('a.lock is under the git filter "lfs"');
});

test("a merge uses git's own drivers", async () => {
  const lines = (first, last) => `${first}\n-\n-\n-\n${last}\n`;
  const { repository, edit, tree } = await open({
    ".gitattributes": "*.dat binary\n",
    "docs/.gitattributes": "NEWS merge=union\n",
    "docs/NEWS": "old\n",
    "a.dat": lines(1, 1),
  });
  const base = await repository.commit(tree, null, "Base");
  const side = async (files) => repository.commit(await edit(tree, files), base, "Side");
  const ours = await side({ "docs/NEWS": "ours\nold\n", "a.dat": lines(2, 1) });
  const theirs = await side({ "docs/NEWS": "theirs\nold\n", "a.dat": lines(1, 2) });
  const merged = await merge(repository, ours, theirs);
  expect(merged.conflicts).toEqual(["a.dat"]);
  expect(await repository.read(merged.tree, "docs/NEWS")).toBe("ours\ntheirs\nold\n");
});
