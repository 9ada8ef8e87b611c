import { LOG_PATH, readLog } from "../../src/blackboard/log.ts";

const RUN = "1-1";
/** Times, links, and the number of the event that a post tells of. */
const INCIDENTAL = /\d{4}-\d\d-\d\dT[\d:.]+Z|\d+ runner minutes?|http:[^\s)"]+|(?<=\b(wait|ready|report|button)-)\d+/g;
/** Commits, nonces and GitHub's ids. */
const ID = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{7,64}\b/g;

class Rejoined extends Error {}

/**
 * Playing the whole rest of a run after each of its points is quadratic. The function returned plays `rest`, which ends
 * in its assertions, and stops early once a job is about to begin just as one did in a play that went on to pass. The
 * steps that followed there are then added to `performed`. The first job always runs.
 */
export function rejoining(stage, performed = []) {
  const stepsAfter = new Map();
  return async function play(rest) {
    const { executor } = stage;
    const passed = new Map();
    let isRecovering = false;
    stage.executor = (job) => {
      const situation = isRecovering && situationOf(stage, job);
      isRecovering = true;
      if (stepsAfter.has(situation)) {
        performed.push(...stepsAfter.get(situation));
        throw new Rejoined();
      }
      if (situation) passed.set(situation, performed.length);
      return executor(job);
    };
    try {
      await rest();
    } catch (error) {
      if (!(error instanceof Rejoined)) throw error;
    } finally {
      stage.executor = executor;
    }
    for (const [situation, done] of passed) stepsAfter.set(situation, performed.slice(done));
  };
}

/** All that the rest of a run depends on, as text: the folded state, the refs' files, what GitHub shows and has queued. */
function situationOf({ github }, job) {
  const refs = github.git("for-each-ref", "--format=%(refname) %(tree)").replace(/(\/board\/\S+) \w+/g, "$1");
  if (!refs.includes(`/board/${RUN}`)) return null;
  const { state } = readLog(github.git("show", `dg/board/${RUN}:${LOG_PATH}`), RUN);
  const { pulls } = github;
  const shown = [1, ...pulls.map(({ number }) => number)].map((number) => ({
    labels: github.labels(number),
    comments: github.comments(number).map(({ body }) => body),
  }));
  const all = {
    state: withoutCounters(state),
    shown,
    pulls: pulls.map(({ number, title, body, state, draft, requested_reviewers }) => {
      const threads = github.threads(number).map((thread) => ({ ...thread, comments: thread.comments.length }));
      return {
        title,
        body: body.replace(/(?<=report )\S+(?= -->)/g, ""),
        state,
        draft,
        threads,
        reviewers: requested_reviewers.length,
      };
    }),
    statuses: github
      .statuses(state.head)
      .map(({ context, state, description }) => `${context} ${state} ${description}`)
      .sort(),
    queue: [job.run, ...github.queue].map(({ path, event, inputs }) => ({ path, event, inputs })),
    schedule: github.scheduleEnabled(),
  };
  const text = JSON.stringify(all, (_, value) => (value instanceof Map || value instanceof Set ? [...value] : value));
  // Ids differ in each play, but which of them are equal matters.
  const ids = [];
  const numbered = (id) => `<${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}>`;
  return refs + text.replace(INCIDENTAL, "").replace(ID, numbered);
}

/** A recovery adds events, and attempts at a step. Neither counts for anything once that step has passed. */
function withoutCounters({ events, version, attempts, units, wait, ready, spent, ...state }) {
  return {
    ...state,
    units: [...units.values()].map((unit) =>
      unit.status === "passed" ? { ...unit, attempts: 0, deaths: 0, drafter: null, failures: [] } : unit,
    ),
    wait: wait && { ...wait, id: 0 },
    ready: Boolean(ready),
    dollars: spent.dollars.toFixed(4),
  };
}
