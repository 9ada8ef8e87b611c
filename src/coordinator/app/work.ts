import { z } from "zod";
import { listLiveAsides } from "../../blackboard/board.ts";
import { parseTrigger } from "../../github/read/commands/parse-command.ts";
import { readRunEnd } from "../../github/read/commands/run-end.ts";
import { readEvent } from "../../github/read/commands/trigger.ts";
import { readClick } from "../../github/write/buttons.ts";
import { STEP_WORKFLOW } from "../../github/write/jobs.ts";
import { adoptionPrefix, boardBranch, needsSchedule, workBranch } from "../../pipeline/state.ts";
import { latestRun } from "../commands.ts";
import { handleEvent, sweepAll } from "../github/events.ts";
import type { GitHubHost } from "../github/host.ts";
import { checkRecent } from "../github/required-checks.ts";
import { Run } from "../run/run.ts";
import { sweep } from "../run/sweep.ts";
import { handleClick } from "./clicks.ts";

export const Repo = z.object({
  id: z.number(),
  name: z.string(),
  owner: z.object({ login: z.string() }),
  default_branch: z.string(),
  archived: z.boolean().optional(),
});

/** A repository, and the installation through which the App reaches it. */
export const Place = z.object({ installation: z.object({ id: z.number() }), repository: Repo });
export type Place = z.infer<typeof Place>;

export interface Work {
  /** For the log. While one waits, another of that name would add nothing. */
  name: string;
  /** No sweep would find that it was left undone, so every sweep tries it again until it is done. */
  staysOwed?: boolean;
  perform(host: GitHubHost, log: (line: string) => void): Promise<void>;
}

export interface Delivery {
  guid: string;
  event: string;
  payload: unknown;
}

const JobPush = z.object({ ref: z.string(), sender: z.object({ login: z.literal("github-actions[bot]") }) });
const EndedJob = z.object({
  action: z.literal("completed"),
  workflow_run: z.object({ path: z.string(), display_title: z.string(), conclusion: z.string().nullable() }),
});
/** A bot has dispatched it, so it may be a run's deployment. */
const EndedDispatch = z.object({
  action: z.literal("completed"),
  workflow_run: z.object({ event: z.literal("workflow_dispatch"), actor: z.object({ type: z.literal("Bot") }) }),
});

/** The schedule's work. */
export const SWEEP: Work = {
  name: "sweep",
  async perform(host, log) {
    if (await sweepAll(host, log)) await host.arm();
  },
};

export const RECENT_PULLS: Work = { name: "recent pull requests", staysOwed: true, perform: checkRecent };

/** Null for a delivery that means nothing to Dev-Genius, as nearly all do. */
export function workOf({ guid, event, payload }: Delivery): Work | null {
  const name = `${event} ${guid}`;
  if (event === "check_run") {
    const click = readClick(payload);
    return click && { name, perform: (host, log) => handleClick(host, click, log) };
  }
  const followed =
    event === "workflow_run" && (afterJob(payload) ?? (EndedDispatch.safeParse(payload).success && SWEEP));
  if (followed) return followed;
  const ref = event === "push" && JobPush.safeParse(payload).data?.ref;
  if (ref) return afterPush(ref);
  const ended = event === "workflow_run" ? readRunEnd(payload) : null;
  // The App is sent a review's own events, and needs no relay.
  const occurrence = ended?.kind === "ci" ? ended : readEvent(event, payload);
  if (!occurrence || occurrence.kind === "tick" || (occurrence.kind === "pull" && occurrence.relayed)) return null;
  if (occurrence.kind === "command" && !parseTrigger(occurrence.trigger)) return null;
  if (occurrence.kind === "push" && !occurrence.branch.startsWith(workBranch(""))) return null;
  return {
    name,
    staysOwed: occurrence.kind === "pull" || occurrence.kind === "ci",
    perform: (host, log) => handleEvent(host, occurrence, log),
  };
}

/** A job has written to a board. */
function afterPush(ref: string): Work | null {
  const boards = `refs/heads/${boardBranch("")}`;
  const id = ref.slice(boards.length);
  if (!ref.startsWith(boards)) return null;
  return { name: `progress of run ${id}`, perform: async (host) => follow(host, await Run.open(host, id), false) };
}

function afterJob(payload: unknown): Work | null {
  const job = EndedJob.safeParse(payload).data?.workflow_run;
  const issue = job?.path.startsWith(`.github/workflows/${STEP_WORKFLOW}`) && /^#(\d+) /.exec(job.display_title)?.[1];
  if (!job || !issue) return null;
  // After a success, the job that it has just dispatched may not be listed yet, and would pass for lost.
  const failed = job.conclusion !== "success";
  return {
    name: `${failed ? "failure" : "end"} of a job for #${issue}`,
    async perform(host) {
      for (const prefix of [issue, adoptionPrefix(issue)]) await follow(host, await latestRun(host, prefix), failed);
      // GitHub tells of no push to their boards.
      for (const id of await listLiveAsides(host.remote)) await follow(host, await Run.open(host, id), failed);
    },
  };
}

async function follow(host: GitHubHost, run: Run | null, mayHaveDied: boolean): Promise<void> {
  if (run?.state.publisher !== "app" || !needsSchedule(run.state)) return;
  await host.arm();
  if (mayHaveDied) await sweep(host, run);
  await run.flush();
}
