import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { skillsFor } from "../../src/expert/skills.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, commitFiles, makeRepo, tempDir } from "../support/repos.js";

const skill = (description, body = "") => `---\nname: any\ndescription: ${description}\n---\n${body}`;

/** The skills of a run whose change has added one of its own. */
async function skillsOf(files, links = {}) {
  const dir = makeRepo(files);
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    symlinkSync(target, join(dir, path));
  }
  const sha = commitFiles(dir, {});
  const head = commitFiles(dir, { ".agents/skills/new/SKILL.md": skill("From the change") });
  const repository = await Repository.create(tempDir(), cleanEnv);
  await Remote.onDisk(repository, dir).fetchHistory(head);
  const notes = [];
  const context = { repository, state: { base: { sha }, head }, report: ({ text }) => notes.push(text) };
  const { tools, brief } = await skillsFor(context);
  return { tools, notes, list: brief[0]?.[1], load: (input) => tools[0].run(input) };
}

test("without skills on the base there is no tool and no text", async () => {
  expect(await skillsOf({ "docs/SKILL.md": skill("Elsewhere") })).toMatchObject({ tools: [], list: undefined });
});

test("skills are listed by name and description, however they were saved or linked", async () => {
  const { list, notes } = await skillsOf(
    {
      ".agents/skills/api/SKILL.md": `\uFEFF${skill(">\n  Adds a\n  route", "Body").replaceAll("\n", "\r\n")}`,
      ".claude/skills/api/SKILL.md": skill("A second of that name"),
      ".claude/skills/bare/SKILL.md": "# No front matter",
      ".claude/skills/release/SKILL.md": skill("Publishes\ndisable-model-invocation: true"),
      "shared/sql/SKILL.md": skill("Use when: a table changes"),
      "skills/ui/SKILL.md": skill('"Screens"'),
    },
    { ".claude/skills/sql": "../../shared/sql/", ".github/skills": "../skills", ".claude/skills/out": "/etc" },
  );
  expect(list).toBe("api: Adds a route\nsql: Use when: a table changes\nui: Screens");
  expect(notes).toEqual([".claude/skills/bare/SKILL.md has no description, so no expert is told of it."]);
});

test("the tool gives a skill and its own files, in pages, and nothing else", async () => {
  const { load } = await skillsOf({
    ".github/skills/api/SKILL.md": skill("Routes", "See references/long.md"),
    ".github/skills/api/references/long.md": `${"x".repeat(20_000)}end`,
    ".github/skills/api/logo.png": "\0",
    "README.md": "Outside",
  });
  expect(await load({ name: "api" })).toMatch(/See references\/long.md\n\[Its files.*logo.png, references\/long.md\]$/);
  expect(await load({ name: "api", path: "./references/long.md" })).toMatch(/x\n.*offset 20000/);
  expect(await load({ name: "api", path: "references/long.md", offset: 20_000 })).toBe("end");
  await expect(load({ name: "api", path: "../../../README.md" })).rejects.toThrow("has no file");
  await expect(load({ name: "api", path: "logo.png" })).rejects.toThrow("not text");
  await expect(load({ name: "new" })).rejects.toThrow("There is no skill new");
});

test("many skills keep to the budget, and the tool lists the rest", async () => {
  const files = Array.from({ length: 60 }, (_, n) => [`.agents/skills/s${n}/SKILL.md`, skill("word ".repeat(300))]);
  const { list, load } = await skillsOf(Object.fromEntries(files));
  expect(list.length).toBeLessThan(2_050);
  expect(list).toContain("And 40 more");
  expect((await load({})).split("\n")).toHaveLength(60);
});
