import { expect, test } from "vitest";
import { applyChanges, changesOf, commitChanges } from "../../src/workspace/git/changes.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, tempDir } from "../support/repos.js";

const LINES = "1\n2\n3\n4\n5\n";
const script = (content) => ({ mode: "100755", content });

test.each([
  ["other lines of one file", { a: `0\n${LINES}` }, { a: `${LINES}6\n` }, { a: `0\n${LINES}6\n` }, []],
  ["the same lines", { a: "ours\n", b: "b" }, { a: "theirs\n" }, { a: "theirs\n", b: "b" }, ["a"]],
  ["one hunk of two", { a: `ours\n${LINES}6\n` }, { a: `theirs\n${LINES}` }, { a: `theirs\n${LINES}6\n` }, ["a"]],
  ["the same change", { a: "both\n" }, { a: "both\n" }, { a: "both\n" }, []],
  ["an edit and a deletion", { a: "ours\n" }, { a: null }, { a: null }, ["a"]],
  ["a deletion and an edit", { a: null }, { a: "theirs\n" }, { a: "theirs\n" }, ["a"]],
  ["one new name", { b: "ours\n" }, { b: "theirs\n" }, { b: "theirs\n" }, ["b"]],
  ["binary files", { a: "\0ours" }, { a: "\0theirs" }, { a: "\0theirs" }, ["a"]],
  ["a mode and an edit", { a: script(LINES) }, { a: "theirs\n" }, { a: script("theirs\n") }, []],
  ["a file and a folder", { b: "ours\n" }, { "b/c": "theirs\n" }, { "b/c": "theirs\n" }, ["b"]],
  ["a folder and a file", { "b/c": "ours\n" }, { b: "theirs\n" }, { b: "theirs\n" }, ["b/c"]],
  ["a file that became a folder", { a: null, "a/b": "ours\n" }, { c: "c" }, { a: null, "a/b": "ours\n", c: "c" }, []],
])("saved changes meet later ones: %s", async (_, ours, theirs, expected, conflicts) => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const base = await repository.edit(null, Object.entries({ a: LINES, other: "untouched" }));
  const treeWith = (files) => repository.edit(base, Object.entries(files));
  const saved = await commitChanges(repository, await repository.changes(base, await treeWith(ours)));
  expect(await applyChanges(repository, await changesOf(repository, saved), await treeWith(theirs))).toEqual({
    tree: await treeWith(expected),
    conflicts,
  });
});
