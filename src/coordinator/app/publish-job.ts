import { randomUUID } from "node:crypto";
import { Problem } from "../../domain/errors/problem.ts";
import { type Event, stopFor } from "../../domain/events.ts";
import { activeStepTitles, dispatchJob, PUBLISH_ONLY, STEP_WORKFLOW, titlePrefix } from "../../github/write/jobs.ts";
import type { EventLog } from "../../pipeline/event-log.ts";
import type { State } from "../../pipeline/state.ts";
import type { GitHubHost } from "../github/host.ts";

const MOST_PUBLISH_JOBS = 3;
/** As stored logs have it. */
const KEY = "errand";

/** Starts a job that runs no step and only publishes what needs a job's token, unless one of the run's will anyway. */
export async function dispatchPublishJob(
  host: GitHubHost,
  eventLog: EventLog,
  isDone: (state: State) => boolean,
): Promise<void> {
  const { version, posts } = eventLog.state;
  const prefix = titlePrefix(eventLog.state);
  if ([...(await activeStepTitles(host.github))].some((title) => title.startsWith(prefix))) return;
  const sent = [...posts].filter(([key]) => key.startsWith(`${KEY}-${version}-`)).map(([, post]) => post);
  const last = sent.at(-1);
  if (last && !(await host.jobEnded(last.writer))) return;
  const key = `${KEY}-${version}-${sent.length + 1}`;
  const record = (event: Event): Promise<void> =>
    eventLog.record((state) =>
      state.version === version && !isDone(state) && !(event.type === "post.claimed" && state.posts.has(key))
        ? [event]
        : [],
    );
  try {
    if (sent.length >= MOST_PUBLISH_JOBS) {
      const fix = `Look at the latest runs of ${STEP_WORKFLOW}, mend what failed, and retry.`;
      throw new Problem("error", "Three jobs ended without opening or updating the pull request.", fix);
    }
    const nonce = randomUUID();
    await record({ type: "post.claimed", key, nonce });
    if (eventLog.state.posts.get(key)?.nonce !== nonce) return;
    await dispatchJob(host.github, await host.defaultBranch(), {
      run: eventLog.state.run,
      step: PUBLISH_ONLY,
      title: `${prefix}publish`,
    });
  } catch (error) {
    if (!(error instanceof Problem) || eventLog.state.end) throw error;
    await record({ type: "run.stopped", ...stopFor(error) });
  }
}
