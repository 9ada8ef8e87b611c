import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bundles } from "../support/bundles.js";
import { tempDir } from "../support/repos.js";
import { ids, SAMPLES } from "./support.js";

const root = tempDir();
const { kiro, boss, openspec } = SAMPLES;
for (const [file, text] of Object.entries({
  [`two/${kiro.file}`]: kiro.text,
  [`two/${boss.file}`]: boss.text,
  "old/openspec/changes/archive/2026-01-01-holds/specs/holds/spec.md": openspec.text,
  "loose/spec.md": "- REQ-1: One",
  "planned/docs/prd.md": "- FR1: Lend",
  "loose/a.txt": "",
})) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), text);
}

function dg(folder, ...args) {
  const options = { cwd: join(root, folder), env: {}, encoding: "utf8" };
  return spawnSync(process.execPath, [join(bundles(), "dg.mjs"), "spec", ...args], options);
}
const json = (folder, ...args) => JSON.parse(dg(folder, ...args, "--json").stdout);

test("several specs are listed, each with its own ids", () => {
  expect(json("two").specs).toMatchObject([{ ids: kiro.ids, duplicates: [] }, { ids: boss.ids }]);
  expect(dg("two").stdout).toContain(".boss/fines (boss): 3 requirements\n  FR-001  计算罚金  (prd.md:2)");
});

test.each([
  ["loose", [join(root, "two", boss.file)]],
  ["two", [".BOSS\\Fines"]],
  ["two/.boss/fines", []],
])("from %s, %j is one spec", (folder, args) => {
  expect(json(folder, ...args).requirements[0]).toMatchObject({ id: "FR-001", file: boss.file, line: 2 });
});

test.each([[[]], [["docs"]], [["docs/prd.md"]]])("BMAD's docs/prd.md is found with %j", (args) => {
  expect(json("planned", ...args).specs).toMatchObject([{ format: "bmad", path: "docs/prd.md", ids: ["FR1"] }]);
});

test("any Markdown file can be named", () => {
  expect(json("loose", "spec.md").requirements).toEqual([{ id: "REQ-1", text: "One", file: "spec.md", line: 1 }]);
});

test("an archived change is pointed to, and read when a path is given", () => {
  expect(json("old")).toMatchObject({
    requirements: [],
    notes: [expect.stringContaining("No spec"), expect.stringContaining("2026-01-01-holds")],
  });
  expect(ids(json(".", "old"))).toEqual(openspec.ids);
});

test.each([
  ["missing.md", "does not exist"],
  ["a.txt", "is not a Markdown file"],
])("%s is refused", (path, message) => {
  expect(dg("loose", path)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
