import { expect, test } from "vitest";
import { findGuidance } from "../../src/conventions/guidance/find.ts";
import { fitGuidance } from "../../src/conventions/guidance/fit.ts";

const link = (target) => ({ target });
const rule = (fields, text) => `---\n${fields}\n---\n${text}`;

async function guidance(tree, { files = [], work = "code", tokens = 4000 } = {}) {
  const entries = Object.entries(tree);
  const found = await findGuidance(
    {
      files: new Map(entries.map(([path, file]) => [path, { mode: file.target ? "120000" : "100644" }])),
      read: async (wanted) =>
        new Map(entries.filter(([path]) => wanted(path)).map(([path, file]) => [path, file.target ?? file])),
    },
    { files, work },
  );
  const fitted = fitGuidance(found.guides, tokens);
  return { ...found, ...fitted, shown: [...fitted.text.matchAll(/^== (\S+)/gm)].map(([, path]) => path) };
}

const EVERY_FORMAT = {
  "CONTRIBUTING.md": "Ask @maintainer.md first.",
  "AGENTS.md": "Root.",
  ".claude/CLAUDE.md": "Claude.",
  ".claude/rules/api.md": rule("paths:\n  - **/api/*.ts", "Validate."),
  ".cursorrules": "Legacy.",
  ".cursor/rules/always.mdc": rule("description:\nglobs:\nalwaysApply: true", "Always."),
  ".cursor/rules/deep/types.mdc": rule(
    "description: Types: strict\nglobs: *.py, *.{ts,tsx}\nalwaysApply: false",
    "No any.",
  ),
  ".cursor/rules/sql.mdc": rule("description: Migrations\nglobs:\nalwaysApply: false", "Reversible."),
  ".cursor/rules/manual.mdc": rule("alwaysApply: false", "Only by name."),
  ".github/copilot-instructions.md": "Copilot.",
  ".github/instructions/ts.instructions.md": rule('applyTo: "**/*.rb,**/*.ts"\nexcludeAgent: "code-review"', "Typed."),
  ".github/instructions/top.instructions.md": rule('applyTo: "*.ts"', "At the root."),
  "packages/api/AGENTS.md": "Nested.",
  "packages/api-old/AGENTS.md": "Elsewhere.",
  "packages/api/.cursor/rules/own.mdc": rule('globs: ["*.ts"]', "Own."),
};
const FILES = ["packages/api/route.ts"];

test("each format is chosen by its own rules, the most specific first", async () => {
  const { shown, others, unread, text } = await guidance(EVERY_FORMAT, { files: FILES });
  expect(shown).toEqual([
    "packages/api/.cursor/rules/own.mdc",
    "packages/api/AGENTS.md",
    ".claude/rules/api.md",
    ".github/instructions/ts.instructions.md",
    ".cursor/rules/deep/types.mdc",
    "AGENTS.md",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
    ".cursor/rules/always.mdc",
    ".cursorrules",
    "CONTRIBUTING.md",
  ]);
  expect(text).toContain("== packages/api/AGENTS.md (for packages/api/)\nNested.");
  expect(others).toEqual([
    { path: "packages/api-old/AGENTS.md", about: "" },
    { path: ".github/instructions/top.instructions.md", about: "*.ts" },
    { path: ".cursor/rules/sql.mdc", about: "Migrations" },
  ]);
  expect(unread).toEqual([]);
});

test("a reviewer and a writer of documents are spared what is not for them", async () => {
  const shownTo = async (work) => (await guidance(EVERY_FORMAT, { files: FILES, work })).shown;
  expect(await shownTo("review")).not.toContain(".github/instructions/ts.instructions.md");
  expect(await shownTo("documents")).not.toContain("CONTRIBUTING.md");
});

test("a BOM and CRLF change nothing", async () => {
  const saved = Object.entries(EVERY_FORMAT).map(([path, text]) => [path, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
  expect(await guidance(Object.fromEntries(saved), { files: FILES })).toEqual(
    await guidance(EVERY_FORMAT, { files: FILES }),
  );
});

test("imports are followed once, from their own folder, outside code, and within the repository", async () => {
  const { shown, unread } = await guidance({
    "CLAUDE.md":
      "See @docs/a.md. Not `@b.md`, me@b.md or @scope/package.\n\n```\n@b.md\n```\n\n@../up.md @~/mine.md @gone.md",
    "docs/a.md": "A, then @./c.md#style and @../CLAUDE.md",
    "docs/c.md": "C, then @a.md",
    "b.md": "B",
  });
  expect(shown).toEqual(["CLAUDE.md", "docs/a.md", "docs/c.md"]);
  expect(unread.map(({ path }) => path)).toEqual(["../up.md", "~/mine.md", "gone.md"]);
});

test("links and copies are shown once, and what cannot be read is named", async () => {
  const { text, unread } = await guidance({
    "AGENTS.md": link("./docs/guide.md"),
    "docs/guide.md": "# AGENTS.md\n\nUse tabs.\n\n<!-- hidden -->\n\n## Tests\n\nRun them.",
    "CLAUDE.md": "# CLAUDE.md\n\nUse tabs.\n\n## Tests\n\nRun them.\n\n## More\n\nBe brief.",
    ".cursorrules": link("AGENTS.md"),
    ".cursor/rules": link("../shared"),
    "shared/one.mdc": rule("alwaysApply: true", "Shared."),
    ".claude/CLAUDE.md": link("CLAUDE.md"),
    ".github/copilot-instructions.md": link("../../outside.md"),
    "CONTRIBUTING.md": "#\0 \0",
  });
  expect(text).toBe(
    "== AGENTS.md\n# AGENTS.md\n\nUse tabs.\n\n## Tests\n\nRun them.\n\n== CLAUDE.md\n## More\n\nBe brief.\n\n== .cursor/rules/one.mdc\nShared.",
  );
  expect(unread.map(({ path }) => path)).toEqual([
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
    "CONTRIBUTING.md",
  ]);
});

test("the budget cuts at sections, or else at a sentence, and leaves room for the root's rules", async () => {
  const long = "Keep to this rule. ".repeat(100);
  const { text, cut } = await guidance(
    {
      "src/AGENTS.md": long,
      "AGENTS.md": `## Layout\n\n${long}\n\n## Style\n\n\`\`\`sh\n# not a heading\n\`\`\`\n\n${"Short lines. ".repeat(15)}`,
      "CONTRIBUTING.md": `# Conduct\n\nBe kind.\n\n# History\n\n${long}`,
    },
    { files: ["src/a.js"], tokens: 250 },
  );
  expect(text.length).toBeLessThanOrEqual(875);
  expect(text).toMatch(/this rule\.\n\n== AGENTS.md\n## Style\n\n```sh\n# not a heading\n```\n\n(Short lines\. ?){15}/);
  expect(cut).toEqual([
    { path: "src/AGENTS.md", headings: [] },
    { path: "AGENTS.md", headings: ["Layout"] },
    { path: "CONTRIBUTING.md", headings: ["History"] },
  ]);
  expect(text).not.toContain("Be kind");
});
