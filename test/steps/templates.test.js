import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fill } from "../../src/report/templates/template.ts";
import { PROMPTS } from "../../src/steps/prompts.ts";
import { copyOf, editedLayouts, promptOf, TEMPLATES } from "../../src/steps/templates.ts";
import { machine } from "../cli/machine.js";
import { featureRepo } from "../support/local-run.js";
import { commitFiles, git, writeFiles } from "../support/repos.js";

const team = (files) => new Map(Object.entries(files).map(([path, text]) => [path, { text }]));
const at = (path) => `.github/dev-genius/${path}`;

test("values are put in once, and what has none is left out with its heading", () => {
  const text =
    "# {{ Title }}\n\n## Risks\n\n### Big\n\n{{risks}}\n\n## Parts\n\nWhy: {{why}}\n\n｛｛parts｝｝\n\n\\{{title}}";
  expect(fill(text, { title: "$& {{parts}}", risks: [], why: "", parts: ["a", "", "b"] })).toEqual([
    "# $& {{parts}}",
    "## Parts",
    "a",
    "b",
    "{{title}}",
  ]);
});

test("each built-in text is still valid after a harmless edit", () => {
  const edited = [...TEMPLATES].map(([path, template]) => [path, `${copyOf(template)}\nOne more line.\n`]);
  const layouts = editedLayouts(team(Object.fromEntries(edited)));
  expect(layouts.adr.trim()).toBe(`${TEMPLATES.get("templates/adr.md").text}\nOne more line.`);
});

test("an edited prompt is used, and an untouched copy of an older one is not", () => {
  const teamFiles = team({
    "Prompts/Planner.md": "<!-- For the team -->\nPlan small. Use $\\{{ vars.X }}.",
    "prompts/planner-bug.md": copyOf({ text: "An older text\n", variables: [] }),
    "prompts/.gitkeep": "",
    "plugins/lint/planner.md": "{{theirs}}",
  });
  expect(promptOf({ teamFiles }, "planner", "planner-bug")).toBe(
    `Plan small. Use \${{ vars.X }}.\n\n${PROMPTS["planner-bug"]}`,
  );
});

test.each([
  [
    "templates/adr.md",
    "<!-- a\nb -->\n{{titel}}",
    "adr.md, line 3: {{titel}} is not a variable. Did you mean {{title}}?",
  ],
  ["templates/adr.md", "{{#if constructor}}", "Its variables are id, title,"],
  ["prompts/developer.md", "Use {{language}}", "developer.md, line 1: {{language}} is not a variable"],
  ["templates/pull-request.md", "{{summary}} <!-- {{report}} -->", "{{report}} is missing"],
  ["templates/pull-request.md", "{{report}}\n\n<!-- the rest", "never closed"],
  ["templates/pull-request.md", "{{report}}\n\n```", "never closed"],
  ["templates/pull-request.md", "```\n{{report}}\n```", "line 2: {{report}} stands in code"],
  ["templates/adr.md", "<summary>{{title}}</summary>", "{{title}} stands in code, HTML"],
  ["templates/adr.md", "![a](https://example.test/{{title}})", "{{title}} stands in"],
  ["templates/adr.md", "<https://example.test/{{title}}>", "{{title}} stands in"],
  ["templates/pull_request.md", "a", "is no prompt or template. Did you mean templates/pull-request.md?"],
  ["template/adr.md", "a", "Did you mean templates/adr.md?"],
  ["planner.md", "a", "Did you mean prompts/planner.md?"],
  ["prompts/planner.md", "<!-- later -->\n", "planner.md is empty"],
  ["prompts/planner.md", "#\0 \0", "not saved as UTF-8"],
  ["prompts/planner.md", "x".repeat(20_001), "the limit is 20000"],
])("%s is refused (%#)", (path, text, message) => {
  expect(() => editedLayouts(team({ [path]: text }))).toThrow(message);
});

test("dg templates keeps edits and renews untouched copies, and a bad edit is refused before any spend", async () => {
  const { dg, model } = await machine();
  const old = `\uFEFF${copyOf({ text: "An older\ntext\n", variables: [] }).replaceAll("\n", "\r\n")}`;
  const dir = featureRepo({ [at("prompts/planner.md")]: old });
  const read = (path) => readFileSync(join(dir, at(path)), "utf8");
  expect((await dg(dir, ["templates", "ADR"])).stdout).toMatch(/^written +\S+templates\/adr.md\n\n/);
  const edited = read("templates/adr.md").replace("{{chosen}}\n", "{{winner}}\n");
  writeFiles(dir, { [at("templates/adr.md")]: edited });

  const { stdout } = await dg(join(dir, "src"), ["templates"]);
  expect(stdout).toMatch(/updated +\S+planner.md.*edited, kept +\S+adr.md/s);
  expect(read("templates/adr.md")).toBe(edited);
  expect(read("prompts/planner.md")).toContain(PROMPTS.planner);
  expect(stdout.match(/^written/gm)).toHaveLength(TEMPLATES.size - 2);

  commitFiles(dir, {});
  const refused = await dg(dir, ["run", "Add days"]);
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toContain(`${at("templates/adr.md")}, line 9: {{winner}} is not a variable`);
  expect(model.requests).toEqual([]);
  expect(git(dir, "branch", "--list", "dg/*")).toBe("");
});
