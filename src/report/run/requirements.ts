import { at } from "../../domain/outputs/plan.ts";
import type { State } from "../../pipeline/state.ts";
import { sentences } from "../../text/wording.ts";
import { coverageOf, deferralNote } from "../sections/coverage.ts";
import { pagesShowing } from "../sections/pictures.ts";
import { coverageLine } from "../sections/summary.ts";

export interface CoveredRequirement {
  id: string;
  text: string;
  status: "proven" | "attested" | "deferred" | "missing" | "unchecked";
  reason: string | null;
  criteria: {
    id: string;
    text: string;
    met: boolean;
    /** Tests and commands. `red` says that it failed without the change. */
    checks: { name: string; red: boolean }[];
    location: string | null;
  }[];
}

export interface Coverage {
  /** The commit that gate 8 judged. Null while it has no verdict that stands, and then nothing is checked. */
  head: string | null;
  summary: string;
  requirements: CoveredRequirement[];
}

export function requirementsOf(state: State): Coverage {
  const wanted = (state.plan ?? state.scan)?.requirements ?? [];
  const coverage = standingCoverage(state);
  if (!coverage) {
    const unchecked = { status: "unchecked", reason: null } as const;
    return {
      head: null,
      summary: "Not checked: gate 8 has not judged the change as it stands",
      requirements: wanted.map(({ id, text }) => ({ id, text, ...unchecked, criteria: [] })),
    };
  }
  const texts = new Map(wanted.map(({ id, text }) => [id, text]));
  const criteria = new Map(state.plan?.tasks.flatMap((task) => task.criteria.map(({ id, text }) => [id, text])));
  return {
    head: coverage.head,
    summary: coverageLine(coverage.rows, state.deferrals),
    requirements: coverage.rows.map((row) => {
      const deferred = deferralNote(state, row.requirement);
      const pictured = pagesShowing(state, row)
        .map((name) => `\`${name}\``)
        .join(", ");
      return {
        id: row.requirement,
        text: texts.get(row.requirement) ?? "",
        status: deferred ? "deferred" : row.status,
        reason: sentences(row.reason, deferred && `(${deferred})`, pictured && `Pictured at ${pictured}.`) || null,
        criteria: row.criteria.map(({ id, met, tests, command, location }) => ({
          id,
          text: criteria.get(id) ?? "",
          met,
          checks: [
            ...tests.map((test) => ({ name: test.id, red: test.red })),
            ...(command ? [{ name: command.text, red: command.red }] : []),
          ],
          location: location ? at(location) : null,
        })),
      };
    }),
  };
}

/** A run that has gone back to work keeps gate 8's last findings, which say nothing about the code or plan of now. */
export function standingCoverage(state: State): ReturnType<typeof coverageOf> {
  const coverage = coverageOf(state);
  const unit = [...state.units.values()].find(({ latest }) => latest === coverage);
  return coverage?.head === state.head && (unit?.status === "passed" || unit?.status === "finished")
    ? coverage
    : undefined;
}
