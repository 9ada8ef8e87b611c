import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { accepted, type State, taskWorks } from "../../pipeline/state.ts";
import { code, inline, paragraph } from "../../text/escape.ts";
import { bullets, count, firstOf, sentences, some } from "../../text/wording.ts";
import { purposeOfRun } from "../commits/pull-request.ts";
import type { Purpose } from "../commits/subject.ts";
import { COARSE } from "../sections/proof.ts";
import { qualityOf, stepsNotRunOf } from "../sections/quality.ts";
import type { ChangeKind, Seen } from "./boxes.ts";
import { mayBeOfKind } from "./doubts.ts";
import type { Answers } from "./form.ts";
import type { Reference } from "./reference.ts";

// What a description can say of a run, from its plan and its evidence.

type Coverage = OutputOf<"coverage">;

const CHANGELOG =
  /(^|\/)(change(log|s)|news|history)(\.(md|rst|txt|adoc))?$|(^|\/)(\.changeset|changelog\.d|newsfragments)\//i;
const PAGE = /(^|\/)readme[^/]*$|\.(mdx?|rst|adoc)$/i;
const KIND_NAMES: Record<ChangeKind, string> = {
  fix: "Bug fix",
  feature: "New feature",
  refactor: "Refactoring",
  docs: "Documentation",
  tests: "Tests",
};
const KINDS: Partial<Record<Purpose["kind"], ChangeKind>> = {
  bugfix: "fix",
  feature: "feature",
  refactor: "refactor",
  docs: "docs",
  tests: "tests",
};
const MOST_LISTED = 10;

/** The files that the tasks changed, each in one group. */
function filesOf(state: State): Record<"source" | "tests" | "docs" | "changelog", string[]> {
  const tasks = state.plan?.tasks ?? [];
  const extra = accepted(state, "work").flatMap(({ extraFiles = [] }) => extraFiles);
  const granted = (asTest: boolean): string[] => extra.flatMap(({ path, isTest }) => (isTest === asTest ? path : []));
  const tests = new Set([...tasks.flatMap(({ files }) => files.test), ...granted(true)]);
  const planned = new Set([...tasks.flatMap(({ files }) => [...files.create, ...files.modify]), ...granted(false)]);
  const log = state.scan?.history?.changelog?.path;
  const changed = [...new Set(accepted(state, "work").flatMap(({ files }) => files))];
  const changelog = changed.filter((path) => CHANGELOG.test(path) || (log && `${path}/`.startsWith(`${log}/`)));
  const rest = changed.filter((path) => !changelog.includes(path));
  return {
    source: rest.filter((path) => planned.has(path) && !PAGE.test(path)),
    tests: rest.filter((path) => tests.has(path)),
    docs: rest.filter((path) => PAGE.test(path) && !tests.has(path)),
    changelog,
  };
}

/** It agrees with the title. */
function kindOf(state: State): ChangeKind | undefined {
  const kind = purposeOfRun(state)?.kind;
  return kind && KINDS[kind];
}

export function seenIn(state: State, { proof }: Coverage): Seen {
  const files = filesOf(state);
  const green =
    proof.passed > 0 &&
    proof.verdict !== "failed" &&
    proof.alreadyFailing.length === 0 &&
    !state.scan?.baseline.failing.length;
  const checks = qualityOf(state).flatMap(({ check, status }) => (status === "passed" ? check : []));
  const isWhole = (kind: string): boolean => !stepsNotRunOf(state).some((step) => mayBeOfKind(step, kind));
  return {
    kind: kindOf(state),
    compatible:
      !state.plan?.changedExpectations.length && !proof.findings.some(({ code }) => code === "changed-expectation"),
    added: { tests: files.tests.length > 0, docs: files.docs.length > 0, changelog: files.changelog.length > 0 },
    passed: (green ? ["tests", ...checks] : checks).filter(isWhole),
    commands: green && state.scan ? [state.scan.baseline.test] : [],
    files: Object.values(files).flat(),
  };
}

export function referenceOf(state: State, { rows }: Coverage): Reference | undefined {
  const issue = state.issueGone ? undefined : state.request.issue?.number;
  return issue ? { issue, closes: rows.every(({ status }) => status !== "missing") } : undefined;
}

export function rootCauses(state: State): string[] {
  return accepted(state, "work").flatMap(({ rootCause }) => (rootCause ? inline(rootCause, 1_000) : []));
}

export function summaryOf({ plan }: State): string {
  return paragraph(plan?.summary ?? "", 2_000);
}

/** A bug's root cause says why, and for anything else the request does. */
export function motiveOf(state: State): string {
  const { issue, title } = state.request;
  const isExplained = kindOf(state) === "fix" && rootCauses(state).length > 0;
  return isExplained || !title.trim() ? "" : `${issue ? "The issue" : "The request"} asks: “${inline(title, 200)}”`;
}

export function startOf(state: State): string {
  const { source, tests, docs } = filesOf(state);
  const [first = [], then] = [source, tests.filter((path) => !source.includes(path)), docs].filter(
    (paths) => paths.length > 0,
  );
  const listed = (paths: string[]): string => some(paths.map(code), 3);
  return first.length > 0 ? `Start with ${listed(first)}${then ? `, then ${listed(then)}` : ""}.` : "";
}

export function testsLine({ proof: { passed, failToPass, evidence } }: Coverage): string {
  const red = failToPass.length;
  if (passed === 0) return "No test shows this change.";
  return sentences(
    `${count(passed, "test passes", "tests pass")}, and ${red > 0 ? `${red} of them fail${red === 1 ? "s" : ""} without the change` : "none needs the change, so they show only that behaviour is kept"}.`,
    evidence && `The evidence is ${COARSE[evidence]}.`,
  );
}

export function answersFor(state: State, coverage: Coverage): Answers {
  const { kind, compatible, passed } = seenIn(state, coverage);
  const { tests } = filesOf(state);
  const [cause] = rootCauses(state);
  const checks = passed.filter((name) => name !== "tests");
  const failing = state.scan?.baseline.failing.length;
  const few = (lines: string[]): string => bullets(firstOf(lines, MOST_LISTED));
  const changed = state.plan?.changedExpectations.map(
    ({ file, reason }) => `Tests in ${code(file)} now expect something else: ${inline(reason, 300)}`,
  );
  return {
    summary: summaryOf(state),
    changes: few(taskWorks(state).map(({ summary }) => inline(summary, 500))),
    why: motiveOf(state) || (cause ? `**Root cause:** ${cause}` : ""),
    start: startOf(state),
    kind: kind ? KIND_NAMES[kind] : "",
    testing: sentences(
      state.scan && `Ran ${code(state.scan.baseline.test)}:`,
      testsLine(coverage),
      failing && `${count(failing, "test")} failed before the change too.`,
      tests.length > 0 && `The tests of this change are in ${some(tests.map(code), 3)}.`,
      checks.length > 0 && `These checks passed too: ${checks.join(", ")}.`,
    ),
    breaking: compatible
      ? "None that the tests show: no existing test had to change what it expects."
      : few(changed ?? []),
  };
}
