import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import { Tally } from "../../domain/tally.ts";
import type { GitHub } from "../client.ts";

// A job of the Action prints its tally, since its log is all that outlasts it for free.

const MARK = "dev-genius-tally ";
const Line = Tally.extend({ attempt: z.string() });
const TIMESTAMP = /^\ufeff?\d{4}-\S+Z /;
/** The runner's own, after the last step. The log of a runner that was lost breaks off anywhere. */
const LAST_WORDS = "Cleaning up orphan processes";

export function tallyLine(attempt: string, tally: Tally): string {
  return `${MARK}${JSON.stringify({ attempt, ...tally })}`;
}

/** Undefined unless the log is whole, and all its tallies can be read. */
export function tallyIn(log: string, attempt: string): Tally | undefined {
  const lines = log.split(/\r?\n/).map((line) => line.replace(TIMESTAMP, ""));
  if (lines.lastIndexOf(LAST_WORDS) < lines.findLastIndex((line) => line.startsWith(MARK))) return undefined;
  const marked = lines.filter((line) => line.startsWith(MARK));
  const tallies = orElse(() => marked.map((line) => Line.parse(JSON.parse(line.slice(MARK.length)))), []);
  return tallies.findLast((line) => line.attempt === attempt);
}

/** A log that cannot be had now must not hold the run up, so that too gives undefined. */
export async function tallyOfJob({ api, repo }: GitHub, run: string, attempt: string): Promise<Tally | undefined> {
  try {
    const { data } = await api.actions.listJobsForWorkflowRun({ ...repo, run_id: Number(run) });
    // A job that was skipped has no log.
    for (const { id } of data.jobs.filter(({ conclusion }) => conclusion !== "skipped")) {
      const log = await api.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: id });
      const tally = tallyIn(String(log.data), attempt);
      if (tally) return tally;
    }
  } catch {
    return undefined;
  }
}
