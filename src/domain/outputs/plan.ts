import { z } from "zod";
import { SPECIALISTS } from "../gate.ts";
import { Page } from "./pages.ts";

export const Text = z.string().trim().min(1);

export const Location = z.object({
  file: Text.describe("Path from the repository root"),
  line: z.number().int().min(1),
});
export type Location = z.infer<typeof Location>;

export const Requirement = z.object({
  id: Text.max(300),
  text: Text.describe("One observable behaviour"),
  quote: Text.describe("The exact words that ask for it"),
  status: z.enum(["present", "partial", "missing"]),
  evidence: Location.optional().describe("Where the code already does it. Needed unless missing"),
  /** Where it stands in the spec. Absent for one that people asked for directly. */
  source: Location.optional(),
});
export type Requirement = z.infer<typeof Requirement>;

export const Criterion = z.object({
  id: z.string().regex(/^AC-[0-9]+$/),
  requirement: z.string(),
  text: Text,
  check: z.enum(["test", "command", "inspection"]).describe("inspection only where no test or command can show it"),
  command: Text.optional().describe("For check=command: exits 0 when the criterion holds"),
});
export type Criterion = z.infer<typeof Criterion>;

export const LEVELS = ["sign-off", "impact", "full"] as const;
export const Level = z.enum(LEVELS);
export type Level = z.infer<typeof Level>;

export const TaskId = z.string().regex(/^T-[0-9]{3}$/);

export const Task = z.object({
  id: TaskId,
  title: Text.max(72).describe("Imperative; becomes the commit subject"),
  kind: z.enum(["feature", "bugfix", "refactor", "infrastructure", "untestable"]),
  description: Text,
  files: z.object({ create: z.array(Text), modify: z.array(Text), test: z.array(Text) }),
  criteria: z.array(Criterion),
  tests: z.array(Text).describe("The tests to write, one line each"),
  conventions: z.array(Text),
  context: Text,
  nonGoals: z.array(Text),
  dependsOn: z.array(TaskId),
  size: z.enum(["S", "M", "L", "XL"]),
  architecture: Level,
  milestone: Text.optional(),
  role: z.enum(SPECIALISTS).optional(),
  pages: z
    .array(Page)
    .max(4)
    .optional()
    .describe(
      "If the task changes what a page shows: each is pictured before and after, and must load with no new error",
    ),
});
export type Task = z.infer<typeof Task>;

export const Dependency = z.object({
  // A registry name and range only: a URL, path or flag here would reach the package manager. Each ecosystem is stricter.
  name: z.string().regex(/^([a-z]+:)?@?[A-Za-z0-9][\w.~-]*([:/,[]\w[\w.~-]*)*\]?$/),
  version: z.string().regex(/^(latest|[~^v]?[0-9][0-9A-Za-z.+-]*)$/),
  dev: z.boolean(),
  reason: Text,
  manifest: Text.optional().describe(
    "Path of the existing manifest that is to list it. By default, the one at the root",
  ),
});
export type Dependency = z.infer<typeof Dependency>;

/** What a person approves of a dependency, and what is recorded once it is added. */
export function labelOf({ name, version, manifest }: Dependency): string {
  return `${name}@${version}${manifest ? ` in ${manifest}` : ""}`;
}

const Exception = z.object({ file: Text, reason: Text });

export const Plan = z.object({
  summary: Text,
  requirements: z.array(Requirement),
  tasks: z.array(Task),
  changedExpectations: z.array(Exception).describe("Existing test files whose expectations must change"),
  harnessChanges: z.array(Exception).describe("Changes to the test script or the test runner's settings"),
  newDependencies: z.array(Dependency),
  /** Criteria of finished tasks that the spec has since overtaken. */
  retiredCriteria: z.array(z.string()),
  goalChecks: z.array(z.object({ text: Text, command: Text.describe("Exits 0 once this part of the goal is met") })),
});
export type Plan = z.infer<typeof Plan>;

export function filesOf(task: Task): string[] {
  return [...task.files.create, ...task.files.modify, ...task.files.test];
}

/** The criteria that still count: not retired, and of a requirement that the plan still has. */
export function criteriaOf({ retiredCriteria, requirements }: Plan, task: Task): Criterion[] {
  return task.criteria.filter(
    ({ id, requirement }) => !retiredCriteria.includes(id) && requirements.some((kept) => kept.id === requirement),
  );
}

export function owesRed(task: Task): boolean {
  return task.kind === "feature" || task.kind === "bugfix";
}

/** It changes only how pages look, and pictures are its evidence. */
export function isPictured({ kind, files, pages }: Task): boolean {
  return kind === "untestable" && files.test.length === 0 && Boolean(pages?.length);
}

/** `file:line`, or as much of that as is known. */
export function at({ file, line }: { file?: string | null; line?: number | null }): string {
  return file ? `${file}${line ? `:${line}` : ""}` : "";
}
