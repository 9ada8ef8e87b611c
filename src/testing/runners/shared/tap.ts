import type { Result } from "tap-parser";
import type { Report } from "../../report.ts";
import { failureOf, type Printed } from "./printed.ts";

type Test = Report[number]["tests"][number];
type Event = [type: string, value: unknown];

/** One `ok` or `not ok`. */
export interface Point extends Omit<Test, "names"> {
  name: string;
  /** Set for a subtest. */
  inner?: Point[];
  /** The last comment before it, by which tape names a test. */
  heading?: string;
}

export interface Tap {
  points: Point[];
  /** It has as many points as its plan says, and did not bail out. */
  isComplete: boolean;
}

const SHOWN = ["error", "message", "details", "operator", "expected", "actual", "diff", "stack", "at"];
const THROWN = /^(Error thrown in test|Rejected promise returned by test)/;

function shown(value: unknown): string {
  if (typeof value !== "object" || value === null) return `${value}`;
  return Object.entries(value)
    .map(([key, part]) => `${key} ${typeof part === "object" ? "…" : part}`)
    .join(" ");
}

/** The YAML under a point has no standard. These are the keys of ava, tap, tape and node:test. */
function failure({ name, diag }: Result): Pick<Test, "message" | "crashed" | "snapshot"> {
  const said: Record<string, unknown> = diag ?? {};
  const crashed =
    Boolean(said.tapCaught) ||
    said.operator === "error" ||
    THROWN.test(`${said.message}`) ||
    (Boolean(said.failureType) && /^(Type|Reference|Range|Syntax)Error$/.test(`${said.name}`));
  const lines = SHOWN.flatMap((key) => ((said[key] ?? "") === "" ? [] : `${key}: ${shown(said[key])}`));
  // Two crashes are told apart by their first lines.
  const error = crashed ? shown(said.details ?? said.error ?? "").replace(/\s+/g, " ") : "";
  const snapshot = said.assertion === "t.snapshot()" || name === "must match snapshot";
  return { message: [`${name} ${error}`.trim() || "not ok", ...lines].join("\n").slice(0, 4000), crashed, snapshot };
}

function pointsIn(events: Event[], hasHeadings: boolean): Point[] {
  const points: Point[] = [];
  let inner: Point[] | undefined;
  let heading: string | undefined;
  for (const [type, value] of events) {
    const last = points.at(-1);
    if (type === "child") inner = pointsIn(value as Event[], false);
    else if (type === "comment") {
      const text = `${value}`.replace(/^# ?/, "").trimEnd();
      if (text.startsWith("Subtest")) inner = points.length > 0 || events[0]?.[1] !== value ? [] : undefined;
      else if (hasHeadings) {
        heading = text;
        if (/^SKIP /.test(text)) points.push({ name: "", status: "skipped", heading: text.slice(5) });
      } else if (last?.status === "failed") last.message = `${last.message}\n${text}`.slice(0, 4000);
    } else if (type === "assert") {
      const result = value as Result;
      const status = result.skip || result.todo ? "skipped" : result.ok ? "passed" : "failed";
      const own = status === "failed" ? failure(result) : {};
      // Older versions of tap leave a subtest's duration in its name.
      const name = result.name.replace(/\s*# time=[\d.]+m?s/g, "").trim();
      points.push({ name, status, ...own, inner, heading });
      inner = undefined;
    }
  }
  return points;
}

/** Null for output that is not TAP. */
export async function parseTap(output: string): Promise<Tap | null> {
  const text = output.replaceAll("\r\n", "\n");
  const plans = [...text.matchAll(/^1\.\.(\d+) *(#.*)?$/gm)];
  if (plans.length === 0 && !/^TAP version \d+$|^(not )?ok 1\b/m.test(text)) return null;
  const { Parser } = await import("tap-parser");
  // A command may start several programs, each with a stream of its own.
  const events = text.split(/^(?=TAP version \d+$)/m).map((part) => ({
    log: Parser.parse(part) as Event[],
    hasHeadings: /^TAP version \d+\n# (?!Subtest)/.test(part),
  }));
  const points = events.flatMap(({ log, hasHeadings }) => pointsIn(log, hasHeadings));
  const planned = plans.reduce((sum, [, count]) => sum + Number(count), 0);
  const counted = events.flatMap(({ log }) => log).filter(([type]) => type === "assert").length;
  return { points, isComplete: plans.length > 0 && planned === counted && !/^\s*Bail out!/m.test(text) };
}

/** Several points as one test, which fails as the first of them does. */
function together(names: string[], points: Point[]): Test {
  const failed = points.filter(({ status }) => status === "failed");
  const [first] = failed;
  if (!first) return { names, status: points.some(({ status }) => status === "passed") ? "passed" : "skipped" };
  if (first.inner?.some(({ status }) => status === "failed")) return together(names, first.inner);
  const { message, crashed } = first;
  return { names, status: "failed", message, crashed, snapshot: failed.every(({ snapshot }) => snapshot) };
}

/** A test is a point at the top, a subtest, or the points under one heading. Any other point is an assertion. */
export function testsOf(points: Point[], outer: string[] = []): Test[] {
  const groups: Point[][] = [];
  for (const point of points) {
    const last = groups.at(-1);
    if (last && point.heading !== undefined && last[0]?.heading === point.heading) last.push(point);
    else groups.push([point]);
  }
  return groups.flatMap((group) => {
    const [{ name, heading, inner, status }] = group as [Point];
    if (outer.length > 0 && !inner && status !== "skipped") return [];
    const names = [...outer, heading ?? (name || "(unnamed)")];
    return [together(names, group), ...testsOf(inner ?? [], names)];
  });
}

/** What one program's TAP says. If it died on the way, what it printed last is its error. */
export function entryOf(file: string, tap: Tap, printed: Printed, exitCode: number): Report[number] {
  const tests = testsOf(tap.points);
  const hasFailure = tests.some(({ status }) => status === "failed");
  if (tap.isComplete && (exitCode === 0 || hasFailure)) return { file, errors: [], tests };
  const died = failureOf(printed, exitCode);
  const started = [...printed.out.matchAll(/^# (.+)$/gm)].at(-1)?.[1];
  // Under tape, an error that a test throws ends the process.
  if (exitCode !== 0 && !tap.isComplete && started && /^TAP version \d+\n# (?!Subtest)/m.test(printed.out)) {
    const others = tests.at(-1)?.names[0] === started ? tests.slice(0, -1) : tests;
    return { file, errors: [], tests: [...others, { names: [started], status: "failed", ...died }] };
  }
  return {
    file,
    errors: [exitCode === 0 ? "It ended before it had run all the tests of its plan." : died.message],
    tests,
  };
}
