import type { KeptFinding } from "../../domain/outputs/finding.ts";
import { at } from "../../domain/outputs/plan.ts";
import { documentOf } from "../../pipeline/documents.ts";
import { accepted, type State, type Unit } from "../../pipeline/state.ts";
import type { Voice } from "../../text/escape.ts";
import { remarkLines } from "./remarks.ts";

const SEVERITIES: KeptFinding["severity"][] = ["Critical", "High", "Medium", "Low"];
const MATTERS_OF_TASTE: KeptFinding["category"][] = ["readability", "conventions", "type-design"];
const OVERTAKEN = "From before a later change to that code: ";

/** What experts reported and nobody had to mend. The `notes` are minor, or about code that has changed since. */
export function leftOpen(state: State, { name, prose }: Voice): Record<"faults" | "concerns" | "notes", string[]> {
  // A unit that was sent back and never passed again speaks of work that is gone.
  const units = [...state.units.values()].filter(({ status }) => status === "passed");
  const works = accepted(state, "work");
  const closed = new Set(accepted(state, "review").flatMap(({ closed = [] }) => closed.map(({ id }) => id)));
  const isOvertaken = (unit: Unit, files: string[]): boolean =>
    units
      .slice(units.indexOf(unit) + 1)
      .some(({ accepted: later }) => later?.kind === "work" && later.files.some((file) => files.includes(file)));
  const isCurrent = (unit: Unit): boolean =>
    !isOvertaken(
      unit,
      works.flatMap(({ task, files }) => (unit.tasks.includes(task) ? files : [])),
    );

  const reported = units.flatMap((unit) =>
    unit.accepted?.kind === "review" ? unit.accepted.findings.map((finding) => ({ unit, finding })) : [],
  );
  const findings = latestOfEach(reported, ({ finding }) => `${at(finding)} ${finding.category}`)
    .filter(({ finding: { id } }) => !state.waivers.has(id) && !closed.has(id))
    .map(({ unit, finding }) => ({
      rank: SEVERITIES.indexOf(finding.severity),
      line: `${finding.severity} ${name(at(finding))}: ${prose(`${finding.impact} Fix: ${finding.fix}`)}`,
      minor:
        finding.severity === "Low" || (finding.severity === "Medium" && MATTERS_OF_TASTE.includes(finding.category)),
      current: !isOvertaken(unit, [finding.file]),
    }));
  const seen = units.flatMap((unit) =>
    unit.accepted?.kind === "verification" ? unit.accepted.bugs.map((bug) => ({ unit, bug })) : [],
  );
  const bugs = latestOfEach(seen, ({ bug }) => gistOf(bug.title)).map(({ unit, bug }) => ({
    rank: Number(bug.priority.slice(1)),
    line: prose(`${bug.priority} ${bug.title}. Expected: ${bug.expected} Actual: ${bug.actual}`),
    minor: bug.priority === "P3",
    current: isCurrent(unit),
  }));
  const raised = units.flatMap((unit) => unit.remarks?.concerns.map((text) => ({ unit, text })) ?? []);
  const concerns = latestOfEach(raised, ({ text }) => gistOf(text)).map(({ unit, text }) => ({
    line: prose(remarkLines({ concerns: [text] }).join()),
    // What was said before the code existed has been settled by an approval, or by the code.
    minor: !["task", "batch", "head"].includes(unit.subject) && !(unit.subject === "plan" && !state.consent),
    current: isCurrent(unit),
  }));
  const assumptions = latestOfEach(
    units.flatMap(({ remarks }) => remarks?.assumptions ?? []),
    gistOf,
  );

  const faults = [...bugs, ...findings].sort((a, b) => a.rank - b.rank);
  const toJudge = (items: typeof concerns): string[] =>
    items.flatMap(({ line, minor, current }) => (current && !minor ? line : []));
  return {
    faults: toJudge(faults),
    concerns: toJudge(concerns),
    notes: [
      ...remarkLines({ assumptions }).map(prose),
      ...(documentOf(state, "tech-review")?.risks ?? []).map((text) => prose(`Risk: ${text}`)),
      ...[...faults, ...concerns].flatMap(({ line, minor, current }) =>
        current ? (minor ? line : []) : `${OVERTAKEN}${line}`,
      ),
    ],
  };
}

function latestOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** The same for two texts that differ only in case, spacing or a full stop. */
function gistOf(text: string): string {
  return text.toLowerCase().replace(/[\s`]+|\.$/g, "");
}
