import type { Scan } from "../../domain/outputs/outputs.ts";
import type { Location } from "../../domain/outputs/plan.ts";
import { citationFaults, type LineCounts, repeated } from "../../expert/judging/citations.ts";
import { type Judgement, passUnless } from "../../expert/step.ts";
import { count } from "../../text/wording.ts";

export function citedIn({ stack, modules, patterns, requirements }: Scan): Location[] {
  return [...stack, ...modules, ...patterns, ...requirements.flatMap(({ evidence }) => evidence ?? [])];
}

/** Gate 0. `unquoted` says which requirements were not found where they claim to be from. */
export function judgeScan(scan: Scan, unquoted: string[], lines: LineCounts): Judgement {
  const { requirements } = scan;
  const faults = [
    ...(["stack", "modules", "patterns", "requirements"] as const)
      .filter((part) => scan[part].length === 0)
      .map((part) => `${part} is empty.`),
    ...citationFaults(citedIn(scan), lines),
    ...repeated(requirements.map(({ id }) => id)).map((id) => `${id} is used twice.`),
    ...unquoted,
    ...requirements
      .filter(({ status, evidence }) => status !== "missing" && !evidence)
      .map(({ id, status }) => `${id} is marked ${status}, but cites no evidence.`),
  ];
  return passUnless(faults, scanSummary(scan), "The scan does not match the repository or the request");
}

export function scanSummary({ requirements, baseline, starter }: Scan): string {
  if (starter) return `${count(requirements.length, "requirement")}; no tests yet`;
  const failing = baseline.failing.length > 0 ? `, ${baseline.failing.length} already failing` : "";
  return `${count(requirements.length, "requirement")}; ${count(baseline.passed, "test")} passing on the base${failing}`;
}
