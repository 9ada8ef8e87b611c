import { type Finding, type KeptFinding, SEVERITIES } from "../../domain/outputs/finding.ts";
import { fromRoot, type Settlement, withdrawal } from "./judge.ts";

// What a later review of a pull request makes of the findings that its author has already been given.

/** Such a finding, at the line where it now stands. */
export interface Reported {
  finding: KeptFinding;
  /** That line has been changed or deleted since. */
  rewritten: boolean;
}

/** On a line that was rewritten, only the same words make it the same finding: a mending can bring a new fault. */
export function repeats(now: Finding, { finding, rewritten }: Reported): boolean {
  const isGraver = SEVERITIES.indexOf(now.severity) < SEVERITIES.indexOf(finding.severity);
  if (isGraver || fromRoot(now.file) !== finding.file) return false;
  return (
    now.impact === finding.impact || (!rewritten && now.line === finding.line && now.category === finding.category)
  );
}

/** One is mended when the analyst says so, or when its line was rewritten and the analyst no longer upholds it. */
export function whatStands(
  reported: Reported[],
  { upheld, settled }: { upheld: Set<string>; settled: Settlement[] },
): { standing: KeptFinding[]; closed: KeptFinding[]; withdrawn: string[] } {
  const standing: KeptFinding[] = [];
  const closed: KeptFinding[] = [];
  const withdrawn: string[] = [];
  for (const { finding, rewritten } of reported) {
    const settlement = settled.find(({ id }) => id === finding.id);
    if (upheld.has(finding.id) || !(settlement || rewritten)) standing.push(finding);
    else if (rewritten || settlement?.mendedIn) closed.push(finding);
    else withdrawn.push(withdrawal(finding, settlement));
  }
  return { standing, closed, withdrawn };
}
