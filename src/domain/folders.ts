import type { Gate } from "./gate.ts";

/** Each gate's folder under `blackboard/`, and the page to start from. */
export const FOLDERS: Record<Gate, { folder: string; index: string }> = {
  "0-codebase": { folder: "codebase-state", index: "codebase-INDEX.md" },
  "1-plan": { folder: "task-queue", index: "task-INDEX.md" },
  "2-architecture": { folder: "architecture", index: "arch-INDEX.md" },
  "3-docs": { folder: "doc-state", index: "doc-INDEX.md" },
  "4-tdd": { folder: "code-state", index: "code-INDEX.md" },
  "5-verify": { folder: "test-report", index: "test-INDEX.md" },
  "6-review": { folder: "review-report", index: "review-INDEX.md" },
  "7-rescan": { folder: "codebase-state/post-dev-diff", index: "rescan-INDEX.md" },
  "8-finish": { folder: "coverage", index: "coverage-INDEX.md" },
};

/** Where the document of a step that has no gate stands, under `blackboard/`. */
export function documentPath(step: string): string {
  return `documents/${step}.md`;
}

/** Where a picture of gate 5 stands, under `blackboard/`, by its id in git. */
export function picturePath(sha: string): string {
  return `${FOLDERS["5-verify"].folder}/pictures/${sha}.png`;
}

/** Where the pages of the gates that plugins add stand, under `blackboard/`. */
export const PLUGIN_PAGES = "plugins";

export const BLACKBOARD = ".dev-genius/blackboard";
