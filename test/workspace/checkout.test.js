import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Checkout } from "../../src/workspace/git/checkout.ts";
import { sealedGit } from "../../src/workspace/git/git.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, git, tempDir, writeFiles } from "../support/repos.js";

async function open(files) {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const tree = await repository.edit(null, Object.entries(files));
  const checkout = await Checkout.create(repository, tree, tempDir());
  const changed = async (skip) =>
    (await repository.changes(tree, await checkout.snapshot(skip))).map(({ status, path }) => `${status} ${path}`);
  return { repository, checkout, root: checkout.root, changed };
}

test("a snapshot holds edits, additions and deletions, but no ignored or skipped file", async () => {
  const { root, changed } = await open({ ".gitignore": "*.log\n", "a b.js": "1", "é.js": "2" });
  writeFiles(root, { "a b.js": "3", "é.js": null, "new/c.js": "4", "x.log": "", "[out]/d": "", "node_modules/m": "" });
  expect(await changed(["[out]/"])).toEqual(["modified a b.js", "added new/c.js", "deleted é.js"]);
});

test("git inside the checkout sees a clean tree and then the edits", async () => {
  const { root } = await open({ "a.js": "1\n" });
  expect(git(root, "status", "--short")).toBe("");
  writeFiles(root, { "a.js": "2\n" });
  expect(git(root, "status", "--short")).toBe(" M a.js");
});

test("a folder replaced by a symlink is stored as a link, and nothing is read or written through it", async () => {
  const outside = tempDir();
  writeFiles(outside, { "a.js": "outside" });
  const { repository, checkout, root, changed } = await open({ "src/a.js": "1" });
  rmSync(join(root, "src"), { recursive: true });
  symlinkSync(outside, join(root, "src"));
  expect(await changed()).toEqual(["added src", "deleted src/a.js"]);
  await checkout.switchTo(await repository.edit(null, [["src/a.js", "2"]]));
  expect(readFileSync(join(outside, "a.js"), "utf8")).toBe("outside");
});

test("a nested repository is refused", async () => {
  const { root, changed } = await open({ "a.js": "1" });
  git(root, "init", "--quiet", "sub");
  await expect(changed()).rejects.toThrow("sub/ holds a git repository of its own");
});

test("no filter or monitor configured in the work tree runs on the host", async () => {
  const marker = join(tempDir(), "ran");
  const submodule = { mode: "160000", sha: "1".repeat(40) };
  const { root, changed } = await open({ ".gitattributes": "* filter=x\n", "a.js": "1", sub: submodule });
  git(root, "init", "--quiet", "sub");
  git(join(root, "sub"), "commit", "--quiet", "--allow-empty", "--message", "x");
  for (const dir of [root, join(root, "sub")]) {
    git(dir, "config", "filter.x.clean", `touch ${marker}`);
    git(dir, "config", "core.fsmonitor", `touch ${marker}`);
  }
  writeFiles(root, { "a.js": "2" });
  expect(await changed()).toEqual(["modified a.js"]);
  expect(existsSync(marker)).toBe(false);
});

test("a file that breaks the repository's own line-ending rule does not look changed", async () => {
  const { root, changed } = await open({ ".gitattributes": "*.bat text eol=crlf\n", "run.bat": "a\r\n" });
  writeFiles(root, { "run.bat": "a\r\n" });
  expect(await changed()).toEqual([]);
});

test("an edit stores any name and any bytes, keeps modes, and leaves out what git would not check out", async () => {
  const odd = 'a "b"\\\n é.js';
  const bytes = Buffer.from("\0\xff\ndone\n", "latin1");
  const refused = [".git/config", "a/.GIT/x", "git~1/x", "../x", "a/./b", "a//b", "/x", "x/", ""];
  const { repository, root } = await open({
    [odd]: bytes,
    "run.sh": { mode: "100755", content: "é" },
    "empty.js": "",
    ...Object.fromEntries(refused.map((path) => [path, "x"])),
  });
  const tree = git(root, "rev-parse", "HEAD^{tree}");
  const modes = [...(await repository.files(tree))].map(([path, { mode }]) => `${mode} ${path}`);
  expect(modes).toEqual([`100644 ${odd}`, "100644 empty.js", "100755 run.sh"]);
  expect(await repository.bytes(tree, odd)).toEqual(bytes);
  expect(git(root, "fsck", "--strict")).toBe("");
  expect(await repository.git(["for-each-ref"])).toBe("");
});

test("an edit lets a folder and a file give way to each other, and can empty a tree", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const edit = (tree, files) => repository.edit(tree, Object.entries(files));
  const [folder, file] = [await edit(null, { "a/b": "1" }), await edit(null, { a: "1" })];
  expect(await edit(folder, { a: "1", "a/b": null })).toBe(file);
  expect(await edit(null, {})).toBe("4b825dc642cb6eb9a060e54bf8d69288fbee4904");
  expect(await edit(await repository.commit(file, null, "File"), { "a/b": "1", a: null })).toBe(folder);
  const empty = await edit(null, {});
  expect(await edit(folder, { "a/b": null, absent: null })).toBe(empty);
  expect(await edit(empty, { a: "1" })).toBe(file);
});

test("a search may find nothing", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  expect(await repository.filesHolding(await repository.edit(null, [["a", "one"]]), ["two"])).toEqual([]);
});

test("an object that was missing is read once it has arrived", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const sha = (await repository.git(["hash-object", "--stdin"], { input: "late" })).trim();
  await expect(repository.git.contents([sha])).rejects.toThrow("is missing");
  await repository.edit(null, [["a", "late"]]);
  expect(`${await repository.git.contents([sha])}`).toBe("late");
});

test("files of any size and name are read side by side, and a folder is no file", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const files = { "a\nb": "two lines", "c\r": "return", empty: "", "d/large": "x\n".repeat(300_000), "e missing": "e" };
  const tree = await repository.edit(null, Object.entries(files));
  const read = await Promise.all([...Object.keys(files), "d", "no\nfile"].map((path) => repository.read(tree, path)));
  expect(read).toEqual([...Object.values(files), null, null]);
});

test("a read fails, and does not wait, when git cannot start or finds no repository", async () => {
  for (const env of [{ PATH: tempDir() }, { ...cleanEnv, GIT_DIR: tempDir() }])
    await expect(sealedGit(env).objects(["HEAD"])).rejects.toThrow(/ENOENT|not a git repository/);
});
