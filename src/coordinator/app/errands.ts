import { randomUUID } from "node:crypto";
import { type Event, stopFor } from "../../domain/events.ts";
import { Problem } from "../../domain/problem.ts";
import { activeStepTitles, dispatchJob, ERRAND, STEP_WORKFLOW, titlePrefix } from "../../github/jobs.ts";
import type { Ledger } from "../../pipeline/ledger.ts";
import type { State } from "../../pipeline/state.ts";
import type { GitHubHost } from "../on-github/host.ts";

const MOST_ERRANDS = 3;

/** Starts a job that runs no step and only publishes what needs a job's token, unless one of the run's will anyway. */
export async function sendErrand(host: GitHubHost, ledger: Ledger, isDone: (state: State) => boolean): Promise<void> {
  const { version, posts } = ledger.state;
  const prefix = titlePrefix(ledger.state);
  if ([...(await activeStepTitles(host.github))].some((title) => title.startsWith(prefix))) return;
  const sent = [...posts].filter(([key]) => key.startsWith(`errand-${version}-`)).map(([, post]) => post);
  const last = sent.at(-1);
  if (last && !(await host.jobEnded(last.writer))) return;
  const key = `errand-${version}-${sent.length + 1}`;
  const record = (event: Event): Promise<void> =>
    ledger.record((state) =>
      state.version === version && !isDone(state) && !(event.type === "post.claimed" && state.posts.has(key))
        ? [event]
        : [],
    );
  try {
    if (sent.length >= MOST_ERRANDS) {
      const fix = `Look at the latest runs of ${STEP_WORKFLOW}, mend what failed, and retry.`;
      throw new Problem("error", "Three jobs ended without opening or updating the pull request.", fix);
    }
    const nonce = randomUUID();
    await record({ type: "post.claimed", key, nonce });
    if (ledger.state.posts.get(key)?.nonce !== nonce) return;
    await dispatchJob(host.github, await host.defaultBranch(), {
      run: ledger.state.run,
      step: ERRAND,
      title: `${prefix}publish`,
    });
  } catch (error) {
    if (!(error instanceof Problem) || ledger.state.end) throw error;
    await record({ type: "run.stopped", ...stopFor(error) });
  }
}
