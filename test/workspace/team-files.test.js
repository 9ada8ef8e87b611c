import { readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sealedGit } from "../../src/workspace/git/git.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { fetchTeamFiles, filesUnder, readTeamFiles, writeTeamFiles } from "../../src/workspace/git/team-files.ts";
import { withPull } from "../github/connect.js";
import { cleanEnv, commitFiles, git, makeRepo, tempDir } from "../support/repos.js";

const at = (path) => `.github/dev-genius/${path}`;
const read = (dir) => readTeamFiles(sealedGit({ ...cleanEnv, GIT_DIR: join(dir, ".git") }), "main");

test("a team's files come from the branch asked for, with no REST request, and leave its history to be fetched", async () => {
  const { server, branch } = await withPull({ files: { [at("a.md")]: "\uFEFFone\r\n", [at("b/c.txt")]: "" } });
  const first = server.git("rev-parse", "main").trim();
  server.commit({ [at("a.md")]: "from a change" }, { branch });
  server.commit({ [at("d.md")]: "two", ".github/dev-genius.yml": "" });
  const repository = await Repository.create(tempDir(), cleanEnv);
  const remote = Remote.overHttp(repository, server.cloneUrl, server.jobToken({ contents: "read" }));
  const texts = async () => [...(await fetchTeamFiles(remote, "main"))].map(([path, { text }]) => [path, text]);
  const expected = Object.entries({ "a.md": "one\n", "b/c.txt": "", "d.md": "two" });

  expect(await texts()).toEqual(expected);
  const tip = await remote.head("main");
  await remote.fetchHistory(tip);
  expect(await repository.git(["rev-list", tip])).toBe(`${tip}\n${first}\n`);
  expect(await texts()).toEqual(expected);
  expect(server.requests).toHaveLength(0);
});

test("a commit's folders are fetched once, and its files as they are asked for", async () => {
  const { server } = await withPull({ files: { "a.txt": "one", "b.txt": "two" } });
  const repository = await Repository.create(tempDir(), cleanEnv);
  const remote = Remote.overHttp(repository, server.cloneUrl, server.jobToken({ contents: "read" }));
  const tip = await remote.head("main");
  const first = await remote.fetchPaths(tip, ["a.txt"]);
  const second = await remote.fetchPaths(tip, ["a.txt", "b.txt"]);
  expect(second).toBe(first);
  expect([await second.read(tip, "a.txt"), await second.read(tip, "b.txt")]).toEqual(["one", "two"]);
  expect(await remote.fetchPaths(tip, ["b.txt"])).toBe(first);
});

test("a folder is written out byte for byte, and a script stays executable", async () => {
  const bytes = Buffer.from([0, 255, 13, 10]);
  const dir = makeRepo({ [at("p/bin/run")]: bytes, [at("pq")]: "other" });
  git(dir, "update-index", "--chmod=+x", at("p/bin/run"));
  git(dir, "commit", "--quiet", "--message", "Executable");
  const files = filesUnder(await read(dir), "p");
  const out = tempDir();
  await writeTeamFiles(files, out);
  expect([...files.keys()]).toEqual(["bin/run"]);
  expect(readFileSync(join(out, "bin/run"))).toEqual(bytes);
  expect(statSync(join(out, "bin/run")).mode & 0o100).toBeTruthy();
});

test("a link, and files past the limits, are refused by name", async () => {
  const many = (count, text) => Object.fromEntries(Array.from({ length: count }, (_, n) => [at(`${n}`), text]));
  await expect(read(makeRepo(many(1, "x".repeat(1_000_001))))).rejects.toThrow("dev-genius/0 is 1000001 bytes long");
  await expect(read(makeRepo(many(11, "x".repeat(1_000_000))))).rejects.toThrow("holds 11000000 bytes");
  await expect(read(makeRepo(many(501, "")))).rejects.toThrow("holds 501 files");
  const dir = makeRepo(many(1, ""));
  symlinkSync("/etc/passwd", join(dir, at("link")));
  commitFiles(dir, {});
  await expect(read(dir)).rejects.toThrow("dev-genius/link is a link");
});
