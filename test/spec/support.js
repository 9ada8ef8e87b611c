import { findSpecs, specAt } from "../../src/spec/layouts.ts";
import { readSpec } from "../../src/spec/read.ts";

export const lines = (...all) => `${all.join("\n")}\n`;
export const ids = (spec) => spec.requirements.map(({ id }) => id);

/** Reads the spec at `path`, or the first that is found. */
export function read(files, path) {
  const paths = Object.keys(files);
  const [ref] = path ? specAt(path, paths) : findSpecs(paths);
  // An iterator, since a tree's paths may be read only once.
  return readSpec(ref, { paths: paths.values(), read: async (file) => Buffer.from(files[file]) });
}

export const SAMPLES = {
  "spec-kit": {
    file: "specs/004-shelf/spec.md",
    ids: ["FR-002", "FR-001", "FR-001a", "NFR-001", "SC-001"],
    text: lines(
      "# Feature Specification: Shelf",
      "1. **Given** a shelf, **When** it is full, **Then** see FR-009",
      "## Requirements",
      "- **FR-002**: A shelf MUST list its books",
      "  by title:",
      "  - ignoring articles",
      "- **FR-001** A shelf MUST have a name",
      "- **FR-001a** (added): The name MUST be unique",
      "- NFR-001: Listing takes one query",
      "",
      "FR-007 was folded into the above.",
      "```",
      "- **FR-008**: an example",
      "```",
      "## Success Criteria",
      "- **SC-001**: A book is found in two clicks",
    ),
  },
  kiro: {
    file: ".kiro/specs/loans/requirements.md",
    ids: ["2.1", "2.2", "1.1", "1.2a", "1.3", "3.1"],
    text: lines(
      "## Introduction",
      "1. Loans are on paper today",
      "### Requirement 2: Returns",
      "#### Acceptance Criteria",
      "1. WHEN a book comes back THEN the desk SHALL",
      "   1. close the loan",
      "2. IF it is late THEN the desk SHALL say so",
      "",
      "**Notes:**",
      "1. Fines come later",
      "2. So do reminders",
      "### 需求 1: 借书",
      "#### 验收标准",
      "1. WHEN 借书 THEN 记录日期",
      "2a. WHEN 续借 THEN 延长",
      "3. WHEN 丢失 THEN 标记",
      "### 要件3 予約",
      "**受け入れ基準**",
      "- 予約を保存する",
    ),
  },
  openspec: {
    file: "openspec/changes/add-holds/specs/holds/spec.md",
    ids: ["holds/Place a hold", "holds/Queue order"],
    text: lines(
      "## ADDED Requirements",
      "### Requirement: Place a hold",
      "The desk SHALL take holds.",
      "#### Scenario: Book is out",
      "- **WHEN** it is out",
      "## REMOVED Requirements",
      "### Requirement: Queue order",
      "Paper slips.",
      "## MODIFIED Requirements",
      "### Requirement: Queue order",
      "Oldest first.",
      "## RENAMED Requirements",
      "- FROM: `### Requirement: Slips`",
    ),
  },
  bmad: {
    file: "_bmad-output/planning-artifacts/prd.md",
    ids: ["FR1", "FR2", "FR3", "FR-4.1", "FR-4.2", "NFR-S1", "NFR-A11Y-01"],
    text: lines(
      "---",
      "stepsCompleted: [1, 2]",
      "---",
      "# Library",
      "- SC-1: Half of loans are online",
      "## Functional Requirements",
      "FR1: Members can search",
      "**FR2:** Members can borrow",
      "- FR3: Members can renew",
      "### FR-4: Order history",
      "| ID | Requirement |",
      "|---|---|",
      "| FR-4.1 | List loans |",
      "| **FR-4.2** | Export loans |",
      "## Non-Functional Requirements",
      "- **NFR-S1**: Cards are hashed",
      "- NFR-A11Y-01: Works by keyboard",
      "## Traceability",
      "- FR1-FR3: first release",
      "- FR2, FR3: the desk",
      "",
      "| FR | Epic |",
      "|---|---|",
      "| FR1 | 1 |",
      "| FR-4.1 | 2 |",
    ),
  },
  boss: {
    file: ".boss/fines/prd.md",
    ids: ["FR-001", "FR-002", "NFR-001"],
    text: lines(
      "## 3. 功能需求",
      "### FR-001: 计算罚金",
      "- [ ] AC-1: 每天一元",
      "### FR-002 减免",
      "- [ ] AC-1: 首次免除",
      "## 4. 非功能需求",
      "### NFR-001: 性能",
      "### US-001: 还书",
    ),
  },
};
