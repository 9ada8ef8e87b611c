import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UserRepository } from "../../src/cli/user-repository.ts";
import { CleanCheckout } from "../../src/testing/clean-checkout.ts";
import { createWorkingCopy } from "../../src/testing/working-copy.ts";
import { Checkout } from "../../src/workspace/git/checkout.ts";
import { webAddress, withoutCredentials } from "../../src/workspace/git/clone/addresses.ts";
import { cloneOf } from "../../src/workspace/git/clone/clone.ts";
import { packHistory } from "../../src/workspace/git/clone/history.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { pointerTo, serveRepositories } from "../standins/git-server.js";
import { needs } from "../support/needs.js";
import { cleanEnv, commitFiles, git, makeRepo, tempDir, writeFiles } from "../support/repos.js";

const TOKEN = "dummy-token";
const LFS_RULE = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };

const head = (dir) => git(dir, "rev-parse", "HEAD");
const gitlink = (sha) => ({ mode: "160000", sha });
const declare = (urls) =>
  Object.entries(urls)
    .map(([path, url]) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n`)
    .join("");

/** `submodules` gives each path its address and commit. */
function addSubmodules(dir, submodules) {
  const entries = Object.entries(submodules);
  writeFiles(dir, { ".gitmodules": declare(Object.fromEntries(entries.map(([path, [url]]) => [path, url]))) });
  git(dir, "add", ".gitmodules");
  git(dir, "update-index", "--add", ...entries.flatMap(([path, [, sha]]) => ["--cacheinfo", `160000,${sha},${path}`]));
  git(dir, "commit", "--quiet", "--message", "Add submodules");
  return dir;
}

/** What a job on GitHub has of `team/app`. */
async function jobOn(server, sha) {
  const repository = await Repository.create(tempDir(), cleanEnv);
  await Remote.overHttp(repository, `${server.url}/team/app.git`, TOKEN).fetchCommit(sha);
  const clone = cloneOf(repository, { sha, branch: "trunk" });
  const clean = new CleanCheckout(repository, tempDir(), clone);
  const edit = (files) => repository.edit(sha, Object.entries(files));
  return { repository, clone, clean, edit, read: (path) => readFileSync(join(clean.root, path), "utf8") };
}

test.for([
  ["../lib.git", "https://git.test/team/lib.git"],
  ["../../other/lib/", "https://git.test/other/lib"],
  ["./inner", "https://git.test/team/app.git/inner"],
  ["git@git.test:team/lib.git", "https://git.test/team/lib.git"],
  ["ssh://git@other.test:2222/team/lib", "https://other.test/team/lib"],
  ["git://other.test/lib", "https://other.test/lib"],
  ["https://me:secret@other.test/lib?key=1", "https://other.test/lib"],
  ...["/srv/lib", "lib", "file:///srv/lib", "ext::sh -c x", "--upload-pack=x", ""].map((url) => [url, undefined]),
])("the submodule at %j is fetched from %s", ([address, expected]) => {
  expect(webAddress(address, "https://git.test/team/app.git")?.href).toBe(expected);
});

test.for([
  ["https://token@git.test/a.git?key=1", "https://git.test/a.git"],
  ["https://me:p@ss@git.test/a.git", "https://git.test/a.git"],
  ["ssh://git:secret@git.test/a.git", "ssh://git@git.test/a.git"],
  ["git@git.test:a/b.git", "git@git.test:a/b.git"],
])("the remote %s is shown as %s", ([address, expected]) => {
  expect(withoutCredentials(address)).toBe(expected);
});

test("a checkout has the base's history, tags and remote, and neither the token nor other work", async () => {
  const app = makeRepo({ "a.js": "1" });
  git(app, "tag", "--annotate", "--message", "One", "v1.0.0");
  git(app, "tag", "light");
  const base = commitFiles(app, { "a.js": "2" });
  const later = commitFiles(app, { "a.js": "3" });
  git(app, "tag", "v2.0.0");
  const server = await serveRepositories({ repositories: { "team/app": app }, token: TOKEN });
  const { clean, clone, edit } = await jobOn(server, base);
  await clean.setUp(base, async () => undefined);
  const inside = (...args) => git(clean.root, ...args);
  expect(inside("describe", "--dirty")).toBe(`v1.0.0-1-g${base.slice(0, 7)}`);
  expect(inside("tag")).toBe("light\nv1.0.0");
  expect(inside("remote", "get-url", "origin")).toBe(`${server.url}/team/app.git`);
  expect(() => inside("cat-file", "-e", later)).toThrow();

  const requests = server.asked.length;
  await clean.load(await edit({ "a.js": "4" }));
  expect(inside("describe", "--dirty")).toMatch(/^v1\.0\.0-2-g\w+$/);
  expect([inside("branch", "--show-current"), inside("rev-parse", "origin/trunk")]).toEqual(["trunk", base]);
  expect([inside("show", "v1.0.0:a.js"), inside("fsck", "--strict")]).toEqual(["1", ""]);
  expect(readFileSync(join(clean.root, ".git/config"), "utf8")).not.toMatch(/token|extraheader/i);
  expect([server.asked.length, [...clone.missing]]).toEqual([requests, []]);
});

test("a long history is cut, with the tags behind the cut", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const tree = await repository.edit(null, [["a", "1"]]);
  const commits = [];
  for (const message of ["1", "2", "3"]) commits.push(await repository.commit(tree, commits.at(-1) ?? null, message));
  const tags = `refs/tags/old ${commits[0]} \nrefs/tags/new ${commits[1]} \n`;
  expect(await packHistory(repository, commits[2], tags, 2)).toMatchObject({
    shallow: [commits[1]],
    tags: [["refs/tags/new", commits[1]]],
  });
});

test("submodules come at the tree's commits, from the base's addresses, and the token stays at home", async () => {
  const [deep, open] = [makeRepo({ "deep.txt": "deep" }), makeRepo({ "open.txt": "open" })];
  const other = await serveRepositories({ repositories: { open, deep } });
  const lib = addSubmodules(makeRepo({ "lib.txt": "old" }), { deep: ["../deep", head(deep)] });
  const app = addSubmodules(makeRepo({ "a.js": "1" }), {
    "vendor/lib": ["../lib.git", head(lib)],
    open: [`${other.url}/open`, head(open)],
    renamed: ["../renamed", head(open)],
    gone: ["../gone.git", head(open)],
    local: [open, head(open)],
  });
  writeFiles(lib, { "lib.txt": "new", ".gitmodules": declare({ deep: `${other.url}/deep` }) });
  git(lib, "add", "lib.txt", ".gitmodules");
  git(lib, "commit", "--quiet", "--message", "Move");
  const repositories = { "team/app": app, "team/lib": lib, "team/deep": deep };
  const home = await serveRepositories({ repositories, token: TOKEN, moved: { "team/renamed": `${other.url}/open` } });
  const { repository, clean, clone, edit, read } = await jobOn(home, head(app));

  await clean.setUp(head(app), async (root) => writeFiles(root, { "open/built.dat": "built" }));
  const files = ["vendor/lib/lib.txt", "vendor/lib/deep/deep.txt", "open/open.txt", "renamed/open.txt"];
  expect(files.map(read)).toEqual(["old", "deep", "open", "open"]);
  expect([...clone.missing]).toEqual([
    expect.stringMatching(/^The checkout lacks the submodule gone: .* reads only its own/),
    expect.stringContaining("submodule local: Its address is not that of a server."),
  ]);
  const { ctimeMs } = lstatSync(join(clean.root, "renamed/.git/HEAD"));
  writeFiles(clean.root, { "vendor/lib/deep/deep.txt": "spoilt", "open/open.txt": null, "open/litter": "" });
  await clean.load(head(app));
  expect([...files, "open/built.dat"].map(read)).toEqual(["old", "deep", "open", "open", "built"]);
  expect(git(clean.root, "status", "--porcelain", "--ignore-submodules=untracked")).toBe("");
  expect(git(clean.root, "submodule", "status", "--recursive", "vendor/lib")).toMatch(/^ \w+ vendor\/lib.*\n \w+ /);
  expect(lstatSync(join(clean.root, "renamed/.git/HEAD")).ctimeMs).toBe(ctimeMs);

  const added = declare({ "vendor/lib": `${other.url}/deep`, extra: `${other.url}/deep` });
  const change = { ".gitmodules": added, "vendor/lib": gitlink(head(lib)), extra: gitlink(head(deep)), open: null };
  await clean.load(await edit(change));
  expect(files.slice(0, 2).map(read)).toEqual(["new", "deep"]);
  expect([readdirSync(join(clean.root, "extra")), existsSync(join(clean.root, "open"))]).toEqual([[], false]);
  expect([...clone.missing].at(-1)).toContain("submodule extra: only those of the base branch");
  expect(other.asked.filter(({ url, authorization }) => authorization || url.startsWith("/deep"))).toEqual([]);

  const copy = await createWorkingCopy({ repository, base: head(app) }, head(app), tempDir(), clean);
  const tree = await repository.treeOf(head(app));
  expect(await copy.store()).toEqual({ tree, leftOut: [] });
  writeFiles(copy.root, { "vendor/lib/deep/deep.txt": "edited", "open/new.txt": "" });
  expect(await copy.store()).toEqual({ tree, leftOut: [expect.stringMatching(/: vendor\/lib\/deep\/deep\.txt\.$/)] });
});

test("LFS files have their content, which is fetched once and is no change", async () => {
  const [one, two, three] = ["one", "two", "three"];
  const pointers = { "a.bin": pointerTo(one), "dir/b.bin": pointerTo(two), "lost.bin": pointerTo("lost") };
  const app = makeRepo({ ...LFS_RULE, ...pointers, "plain.bin": "plain", "spec.txt": pointerTo(one) });
  const lfs = [one, two, three];
  const storage = await serveRepositories({ lfs });
  const home = await serveRepositories({ repositories: { "team/app": app }, token: TOKEN, lfs, storage });
  const { repository, clean, clone, edit, read } = await jobOn(home, head(app));
  await clean.setUp(head(app), async () => undefined);
  const files = ["a.bin", "dir/b.bin", "lost.bin", "plain.bin", "spec.txt"];
  expect(files.map(read)).toEqual([one, two, pointerTo("lost"), "plain", pointerTo(one)]);
  expect([...clone.missing]).toEqual(["The checkout lacks the content of 1 Git LFS file: lost.bin."]);

  const { ctimeMs } = lstatSync(join(clean.root, "a.bin"));
  writeFiles(clean.root, { "dir/b.bin": "spoilt" });
  await clean.load(await edit({ "c.js": "" }));
  expect([read("dir/b.bin"), lstatSync(join(clean.root, "a.bin")).ctimeMs]).toEqual([two, ctimeMs]);
  expect(git(clean.root, "status", "--porcelain")).toBe("");
  await clean.load(await edit({ "a.bin": pointerTo(three), "dir/b.bin": null }));
  expect([read("a.bin"), existsSync(join(clean.root, "dir"))]).toEqual([three, false]);
  expect(storage.asked.map(({ authorization }) => authorization)).toEqual([undefined, undefined, undefined]);

  const copy = await createWorkingCopy({ repository, base: head(app) }, head(app), tempDir(), clean);
  writeFiles(copy.root, { "a.bin": one });
  expect(await copy.store()).toEqual({ tree: await repository.treeOf(head(app)), leftOut: [] });
  writeFiles(copy.root, { "a.bin": "edited", "dir/b.bin": null });
  expect(await copy.store()).toEqual({
    tree: await edit({ "dir/b.bin": null }),
    leftOut: [expect.stringContaining('a.bin is under the git filter "lfs"')],
  });
  const outside = tempDir();
  rmSync(join(copy.root, "dir"), { recursive: true });
  symlinkSync(outside, join(copy.root, "dir"));
  await copy.switchTo(head(app));
  expect([readdirSync(outside), readFileSync(join(copy.root, "dir/b.bin"), "utf8")]).toEqual([[], two]);
});

test("in a terminal, a checkout gets what the person's own has, and the rest is named", async () => {
  const lib = makeRepo({ "lib.txt": "lib" });
  const app = makeRepo({ ...LFS_RULE, "a.bin": pointerTo("one"), "b.bin": pointerTo("two") });
  addSubmodules(app, { lib: [lib, head(lib)], absent: [lib, head(lib)] });
  git(app, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "lib");
  git(app, "tag", "v1");
  const origin = tempDir();
  git(origin, "init", "--quiet", "--bare");
  git(app, "remote", "add", "origin", `file://me:secret@${origin}`);
  const oid = createHash("sha256").update("one").digest("hex");
  writeFiles(app, { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: "one", "lib/lib.txt": "dirty" });

  const repository = await (await UserRepository.find(app)).privateView(tempDir());
  const clone = cloneOf(repository, { sha: head(app) });
  const { root } = await Checkout.create(repository, head(app), tempDir(), clone);
  expect(["a.bin", "lib/lib.txt"].map((path) => readFileSync(join(root, path), "utf8"))).toEqual(["one", "lib"]);
  expect(git(root, "describe", "--tags", "--dirty")).toBe("v1");
  expect(git(root, "remote", "get-url", "origin")).toBe(`file://${origin}`);
  expect(() => git(root, "push", "origin", "main")).toThrow("/dev/null");
  expect([...clone.missing]).toEqual([
    "The checkout lacks the submodule absent: It is not checked out. Run git submodule update --init --recursive.",
    "The checkout lacks the content of 1 Git LFS file: b.bin. Run git lfs pull.",
  ]);
});

test("set-up may write to .git, which is thrown away unread", async (context) => {
  needs(context, "bubblewrap");
  const repository = await Repository.create(tempDir(), cleanEnv);
  const tree = await repository.edit(null, Object.entries({ ".gitattributes": "* filter=x\n", "a.js": "1" }));
  const shell = await openSandbox({ home: tempDir(), hostEnv: cleanEnv, env: {}, ports: [], mounts: [] });
  const marker = join(tempDir(), "ran");
  const setUp = `git config filter.x.smudge 'touch ${marker}' && git config core.fsmonitor 'touch ${marker}' &&
    echo 'touch ${marker}' > .git/hooks/post-checkout && chmod +x .git/hooks/post-checkout`;
  const clean = new CleanCheckout(repository, tempDir());
  const run = (options) => shell.run(setUp, { root: clean.root, seconds: 60, ...options });
  await clean.setUp(tree, async () => expect(await run({ network: [] })).toMatchObject({ exitCode: 0 }));
  await clean.load(await repository.edit(tree, [["a.js", "2"]]));
  expect(`${execSync("cat .git/config; ls .git/hooks", { cwd: clean.root })}`).not.toMatch(/touch|post-checkout/);
  expect(existsSync(marker)).toBe(false);
  expect((await run()).output).toContain("Read-only file system");
});
