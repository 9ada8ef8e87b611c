import type { CheckName } from "../domain/flow.ts";
import type { QualityResult } from "../domain/outputs/quality.ts";

/** One reason for which a check fails. */
export interface Fault {
  /** People are shown the first line, and the developer all of it. */
  text: string;
  /** What makes it the same fault in a later round. It is only ever hashed. Without one, nobody can waive the fault. */
  identity?: unknown[];
  files?: string[];
  places?: QualityResult["places"];
}

export interface Checked extends QualityResult {
  faults: Fault[];
}

export function notRun(check: CheckName, summary: string): Checked {
  return { check, status: "not-run", summary, faults: [] };
}

export function ran(check: CheckName, summary: string, faults: Fault[] = [], figure?: Checked["figure"]): Checked {
  return { check, status: faults.length > 0 ? "failed" : "passed", summary, figure, faults };
}
