import { describe, expect, test } from "vitest";
import { locateQuote } from "../../src/spec/read.ts";
import { ids, lines, read, SAMPLES } from "./support.js";

const markdown = (...all) => read({ "docs/a.md": lines(...all) }, "docs/a.md");

describe.each(Object.entries(SAMPLES))("%s", (format, sample) => {
  test("gives its ids in its own folder", async () => {
    const spec = await read({ [sample.file]: sample.text });
    expect({ ...spec, ids: ids(spec) }).toMatchObject({ format, ids: sample.ids, duplicates: [] });
  });

  test("is recognised anywhere by its content", async () => {
    const spec = await read({ "holds.md": sample.text }, "holds.md");
    expect([spec.format, ids(spec)]).toEqual([format, sample.ids]);
  });

  test.each([
    ["a BOM", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["trailing spaces", (text) => text.replaceAll("\n", "  \n")],
    ["full-width colons", (text) => text.replace(/(?<!Completed):/g, "：")],
  ])("reads the same with %s", async (_, save) => {
    const outline = ({ hash, requirements }) => [hash, requirements.map(({ id, line }) => [id, line])];
    const clean = await read({ [sample.file]: sample.text });
    expect(outline(await read({ [sample.file]: save(sample.text) }))).toEqual(outline(clean));
  });
});

test("a requirement has its wrapped lines and its sub-items, and sibling documents define nothing", async () => {
  const { file, text } = SAMPLES["spec-kit"];
  const spec = await read({ "specs/004-shelf/plan.md": "- FR-050: no", "specs/004-shelf/tasks.md": "x", [file]: text });
  expect(spec.requirements[0]).toEqual({
    id: "FR-002",
    text: "A shelf MUST list its books by title:\nignoring articles",
    file,
    line: 4,
  });
  expect(ids(spec)).not.toContain("FR-050");
  expect(spec.parts.map(({ concern }) => concern)).toEqual(["requirements", "architecture", "tasks"]);
});

test("ids in other letter case or full width are the same ids", async () => {
  expect(ids(await markdown("- req-12: One", "- ＦＲ－１：Two"))).toEqual(["REQ-12", "FR-1"]);
});

test("a prefix of the author's own counts under a requirements heading", async () => {
  const spec = await markdown("# Desk", "## Risks", "- R-1: Theft", "## Requirements", "- DESK-1: Opens at nine");
  expect(ids(spec)).toEqual(["DESK-1"]);
});

test("a number in a requirements heading does not make a file Kiro's", async () => {
  expect(ids(await markdown("## Requirements (phase 1)", "- FR-1: One", "## Requirement 2", "1. FR-2: Two"))).toEqual([
    "FR-1",
    "FR-2",
  ]);
});

test("a duplicate id is kept and reported", async () => {
  const spec = await markdown("- **FR-1**: One", "## Later", "- FR-1: Another");
  expect(spec).toMatchObject({ duplicates: ["FR-1"], requirements: [{ text: "One" }, { text: "Another" }] });
  expect(spec.notes).toEqual(["Duplicate id: FR-1 is defined at docs/a.md:1 and docs/a.md:3."]);
});

test("hidden and superseded text is blanked, and lines hold", async () => {
  const spec = await markdown(
    "<!--",
    "- FR-1: secret",
    "-->",
    "- ~~FR-2: secret~~",
    "- **FR-3** (superseded by FR-4): secret",
    "- FR-4: Removed books keep `<!-- marks -->` <!-- secret -->",
    "## Removed requirements",
    "- FR-5: secret",
  );
  expect(spec.requirements).toMatchObject([{ id: "FR-4", line: 6, text: "Removed books keep `<!-- marks -->`" }]);
  expect(spec.parts[0].text).not.toContain("secret");
});

test("the hash follows live text only", async () => {
  const { hash } = await markdown("- [ ] FR-1: One");
  expect((await markdown("<!-- draft -->", "", "- [x] FR-1: One")).hash).toBe(hash);
  expect((await markdown("- [ ] FR-1: Two")).hash).not.toBe(hash);
});

test("a Kiro bugfix counts what must hold afterwards, and not the defect", async () => {
  const text = lines(
    "### Current Behavior (Defect)",
    "1.1 WHEN it is late THEN the desk crashes",
    "### Expected Behavior (Correct)",
    "2.1 WHEN it is late THEN the desk SHALL say so",
    "### Unchanged Behavior (Regression Prevention)",
    "3.1 WHEN it is on time THEN the desk SHALL CONTINUE TO close the loan",
  );
  expect(ids(await read({ ".kiro/specs/late/bugfix.md": text }))).toEqual(["2.1", "3.1"]);
});

test("an empty list says why", async () => {
  const spec = await read({ "specs/001-a/spec.md": "# Rules\n- RULE-1: Be kind\n" });
  expect(spec).toMatchObject({ requirements: [], notes: [expect.stringMatching(/^No requirement ids found/)] });
});

describe("design-interrogator", () => {
  const within = (phase, files) =>
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [`.di/phases/${phase}_documentation/${name}`, text]),
    );

  test("the current form is read past stale text, conflicts and dangling links", async () => {
    const spec = await read({
      ...within("07", {
        "00-INDEX.md": "[UX](ux-spec/ux-spec-INDEX.md), [terms](../../../docs/terms.md)",
        "ux-spec/ux-spec-INDEX.md": "[Flow](flow.md)",
        "ux-spec/⚠️CONFLICT-flow.md": "One step.",
        "architecture-spec/validation.md": lines("Use files.", "", "> ⚠️ [STALE — gen-2]", "", "## Old", "Use tape."),
        "design-decisions/a.md": "Chosen.",
        "validation-plan/a.md": "Checked.",
      }),
      "docs/terms.md": "A loan.",
    });
    expect(spec.parts.map(({ concern }) => concern).join()).toBe(
      "requirements,architecture,decisions,ux,ux,validation,requirements",
    );
    expect(spec.parts[1].text.trim()).toBe("Use files.");
    expect(spec.notes).toEqual(
      [/STALE from line 3/, /links to flow.md/, /in conflict/, /prose without ids/].map((note) =>
        expect.stringMatching(note),
      ),
    );
  });

  test.each(["07", "03"])("the older form in phase %s is read, and its time stamp is no change", async (phase) => {
    const names = ["ARCHITECTURE_SPEC", "DESIGN_DECISIONS", "INTERACTION_SPEC", "UI_SPEC", "VALIDATION_PLAN"];
    const files = Object.fromEntries(names.map((name) => [`${name}.md`, name]));
    const at = (day) => read(within(phase, { ...files, "INDEX.md": `# Index\n> 最后更新: 2026-01-0${day}T00:00:00Z` }));
    const spec = await at(1);
    expect(spec.parts.map(({ concern }) => concern).join()).toBe(
      "architecture,decisions,requirements,ux,ux,validation",
    );
    expect((await at(2)).hash).toBe(spec.hash);
  });
});

test("2,000 requirements are read, and more or over 5 MB are refused with a way out", async () => {
  const list = (length) => Array.from({ length }, (_, n) => `- FR-${n}: Rule`);
  const refusal = (message) => ({
    kind: "usage",
    message: expect.stringContaining(message),
    fix: expect.stringContaining("split"),
  });
  expect((await markdown(...list(2000))).requirements).toHaveLength(2000);
  await expect(markdown(...list(2001))).rejects.toMatchObject(refusal("2,001 requirements"));
  await expect(markdown("x".repeat(5 * 2 ** 20))).rejects.toMatchObject(refusal("5 MB"));
});

test("a quotation is found in live text however it is typed", async () => {
  const { parts } = await markdown(
    "# A",
    "",
    "> The **desk** says “no” to",
    "> [late](x.md) loans < 5.",
    "",
    "~~Fines double.~~",
  );
  const locate = locateQuote(parts);
  expect(locate('"the desk  says "no" to late loans"')).toEqual({ file: "docs/a.md", line: 3 });
  expect(locate("late loans < 5")).toEqual({ file: "docs/a.md", line: 4 });
  expect(["late loans > 5", "Fines double", " * "].map(locate)).toEqual([null, null, null]);
});
