import { describe, expect, test } from "vitest";
import { findSpecs } from "../../src/spec/layouts.ts";
import { ids, lines, read, SAMPLES } from "./support.js";

const FILES = {
  markdown: "docs/a.md",
  ...Object.fromEntries(Object.entries(SAMPLES).map(([k, { file }]) => [k, file])),
};
const readAs = (format, text) => read({ [FILES[format]]: `${text}\n` }, FILES[format]);
/** Each requirement as its id, or as the first line of its text where the id was made for it. */
const outline = ({ requirements }) =>
  requirements.map(({ id, text }) => (/^U-[\dA-F]{6}$/.test(id) ? text.split("\n")[0] : id));

const KIRO = "## Requirements\n### Requirement 1\n#### Acceptance Criteria\n";

describe("where only some items carry ids", () => {
  test.each([
    ["markdown", "- Books must open\n- FR-1: Lend\n  - for a week\n- Renew", ["Books must open", "FR-1", "Renew"]],
    ["markdown", "## Requirements\n1. REQ-1: Lend\n2. Renew\n3. SEC-1: Lock", ["REQ-1", "Renew", "SEC-1"]],
    ["markdown", "- **Loans**\n  - FR-1: Lend\n  - [ ] Renew", ["FR-1", "Renew"]],
    ["markdown", "- FR-1: Lend\n- FR-1 and its log must agree", ["FR-1", "FR-1 and its log must agree"]],
    [
      "markdown",
      "| ID | Text |\n|-|-|\n| FR-1 | Lend |\n| **More** | |\n| | Renew |\n| – | Hold |",
      ["FR-1", "Renew", "Hold"],
    ],
    [
      "markdown",
      "# A\n## Requirements\n**FR-1**: Lend\n\nA loan must end.\n\nThat is all.",
      ["FR-1", "A loan must end."],
    ],
    [
      "bmad",
      "## Functional Requirements\n- FR1: Lend\n## Non-Functional Requirements\n### Speed\n- One second",
      ["FR1", "One second"],
    ],
    ["bmad", "# A\n## Requirements\n- FR1: Lend\n### Compatibility\n- CR1: Old cards work", ["FR1", "CR1"]],
    [
      "bmad",
      "- FR1: Lend\n## Quality Requirements\n| Requirement | Goal |\n|-|-|\n| Search | 1 s |",
      ["FR1", "Search | 1 s"],
    ],
    ["bmad", "Note: draft.\n- FR1: Lend\n- Notes and tags are kept", ["FR1", "Notes and tags are kept"]],
    ["bmad", "- FR1: Lend\n## Non-Functional Requirements\n**Speed.** One second", ["FR1", "Speed. One second"]],
    ["spec-kit", "# A\n## Success Criteria\n- **SC-001**: Two clicks\n- No queue", ["SC-001", "No queue"]],
    ["boss", "# A\n## 功能需求\n### FR-001: 罚金\n- AC-1: 一元\n### 减免\n- AC-1: 首次", ["FR-001", "减免"]],
    [
      "openspec",
      "## ADDED Requirements\n### Requirement: Hold\nIt SHALL hold.\n### Queue\nIt SHALL queue.",
      ["holds/Hold", "Queue"],
    ],
    ["kiro", `${KIRO}1. WHEN a THEN b\n- WHEN c THEN d\n\nIF e THEN f`, ["1.1", "WHEN c THEN d", "IF e THEN f"]],
    [
      "kiro",
      `${KIRO}1. WHEN a THEN b\n### Holds\n**Acceptance Criteria:**\n1. WHEN c THEN d`,
      ["1.1", "WHEN c THEN d"],
    ],
    [
      "kiro",
      `${KIRO}1. WHEN a THEN b\n## Non-Functional Requirements\n- NFR-1: Fast\n- Small`,
      ["1.1", "NFR-1", "Small"],
    ],
  ])("%s: %j", async (format, text, expected) => {
    expect(outline(await readAs(format, text))).toEqual(expected);
  });

  test("what surrounds the requirements is not taken for one", async () => {
    const text = lines(
      "# Product Requirements: Desk",
      "- A draft that must be read",
      "## Requirements *(mandatory)*",
      "The desk must meet these:",
      "- **FR-001**: Lend",
      "- Note: loans must be short",
      "- Should fines double?",
      "- ~~Renew~~",
      "",
      "**Out of scope:**",
      "- Fines must wait",
      "### Key Entities",
      "- **Loan**: must have a date",
      "### Background",
      "- Paper must go",
      "### Shelves",
      "- Oak",
      "## Domain-Specific Requirements",
      "- Libraries must be quiet",
      "## Story 1",
      "### Acceptance Criteria",
      "1. It must lend",
      "## Technical Assumptions",
      "### Testing Requirements",
      "- Unit tests",
      "## Requirements Traceability",
      "- FR-001: Story 1",
      "- The rest: later",
    );
    expect(ids(await readAs("spec-kit", text))).toEqual(["FR-001"]);
  });

  test("an item keeps its id when others come and go, or it is typed another way", async () => {
    const [, id] = ids(await readAs("markdown", "- FR-1: Lend\n- Renew: once"));
    expect(ids(await readAs("markdown", "- Hold\n- [x] **Renew**： once.\n- FR-1: Lend"))[1]).toBe(id);
  });

  test("a shard with no ids counts if another has some, and a spec with none stays prose", async () => {
    const shards = { "docs/prd/index.md": "# Desk", "docs/prd/quality.md": "# Non-Functional Requirements\n- Fast" };
    expect(outline(await read(shards))).toEqual([]);
    expect(outline(await read({ ...shards, "docs/prd/loans.md": "- FR1: Lend" }))).toEqual(["FR1", "Fast"]);
  });
});

describe("a wrapped line that begins with another id", () => {
  const WRAPS = [
    "as in\nFR-3. Cash gets a voucher.",
    "as in\nFR-9: cash gets a voucher.",
    "which satisfies\n**FR-3**. Cash gets a voucher.",
    "which satisfies\nFR-3: Cash gets a voucher.",
    "(compare\nFR-9). Cash gets a voucher.",
    "as agreed under\n[FR-3](#fr-3). Cash gets a voucher.",
    "at once.\nFR-3 — the e-mail — brings a voucher.",
    "unlike\nFR-9 (removed), with a voucher.",
  ];
  describe.each([
    ["a list", "- ", "\n  "],
    ["plain lines", "", "\n"],
  ])("in %s", (_, bullet, wrap) => {
    test.each(WRAPS)("%j", async (rest) => {
      const items = ["FR-1: Sell.", `FR-2: Refund ${rest.replace("\n", wrap)}`, "FR-3: Confirm."];
      const spec = await readAs("markdown", items.map((item) => bullet + item).join("\n"));
      expect(ids(spec)).toEqual(["FR-1", "FR-2", "FR-3"]);
      expect(spec.requirements[1].text).toMatch(/FR-\d.*voucher\.$/);
      expect(spec.requirements[2].text).toBe("Confirm.");
    });
  });

  test.each([
    ["markdown", "- FR-1: Sell\n  - FR-2: applies here\n- FR-2: Confirm", ["FR-1", "FR-2"]],
    ["markdown", "### FR-1: Sell\nA sale ends as in\nFR-2. Then it is logged.\n### FR-2: Confirm", ["FR-1", "FR-2"]],
    ["markdown", "- FR-1: Sell\n- Refund as in\n  FR-1. Then log", ["FR-1", "Refund as in FR-1. Then log"]],
    ["bmad", "Functional\nFR1. Members log in\nFR2. Members sign up\n## Coverage\n- FR2: Epic 1", ["FR1", "FR2"]],
    ["kiro", `${KIRO}1. WHEN a THEN b, which satisfies\n   2.3. Cash is kept\n2. WHEN c THEN d`, ["1.1", "1.2"]],
    [
      "kiro",
      `${KIRO}1.1 WHEN a as defined in\n2.3 THE desk SHALL b\n1.2 WHEN c THEN log in\n1.3 IF d`,
      ["1.1", "1.2", "1.3"],
    ],
    ["kiro", `${KIRO}AC-1: WHEN a THEN b.\nAC-3 applies too.\nAC-2: WHEN c THEN d`, ["1.1", "1.2"]],
  ])("%s: %j", async (format, text, expected) => {
    expect(outline(await readAs(format, text))).toEqual(expected);
  });
});

describe("a PRD in docs", () => {
  test.each([
    [["docs/prd.md", "docs/prd/index.md", "docs/guide.md"], ["docs/prd.md"]],
    [["docs/prd/index.md", "docs/prd/requirements.md"], ["docs/prd"]],
    [["apps/web/docs/PRD.md", "examples/docs/prd.md"], ["apps/web/docs/PRD.md"]],
  ])("is found among %j", (paths, expected) => {
    expect(findSpecs(paths)).toMatchObject(expected.map((path) => ({ format: "bmad", path })));
  });

  test("is read with BMAD's other documents, and by its content if it is not BMAD's", async () => {
    const beside = { "docs/architecture.md": "- FR9: no", "docs/front-end-spec.md": "Blue", "docs/guide.md": "Hi" };
    const spec = await read({ "docs/prd.md": "- FR1: Lend", ...beside });
    expect([ids(spec), spec.parts.map(({ concern }) => concern)]).toEqual([
      ["FR1"],
      ["requirements", "architecture", "ux"],
    ]);
    expect(await read({ "docs/prd.md": "- REQ-1: Lend" })).toMatchObject({
      format: "markdown",
      requirements: [{ id: "REQ-1" }],
    });
  });
});
