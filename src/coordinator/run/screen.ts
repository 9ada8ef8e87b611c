import { isDeepStrictEqual } from "node:util";
import type { NewRuns } from "../../blackboard/runs.ts";
import { Event } from "../../domain/events.ts";
import { reject, type StepResult } from "../../expert/step.ts";
import type { State } from "../../pipeline/state.ts";
import { maskSecrets } from "../../quality/secrets.ts";
import { filteredWrites, filterReasons } from "../../workspace/git/attributes.ts";
import type { Host } from "../host.ts";

// All that leaves a job is an event, a page or post rendered from events, or a commit. Each passes here first.

/** The events as the log will hold them: free of secrets, and sure to be readable again. */
export async function screened(host: Host, events: Event[]): Promise<Event[]> {
  const redacted = host.secrets.redactAll(events);
  const masked = await maskSecrets(redacted.map(wordsOf), () => host.settings().catch(() => undefined));
  return redacted.map((event, index) => Event.parse({ ...event, ...masked[index] }));
}

/** What comes from the settings is compared with them later, and is in the repository already. */
function wordsOf(event: Event): object {
  if (event.type === "mcp.changed") return {};
  return event.type === "run.started" ? { request: event.request } : event;
}

/** A test's name may hold a secret. To mask it would change the test's id, so that run is not kept. */
export async function screenRuns(host: Host, runs: NewRuns): Promise<NewRuns> {
  const kept: NewRuns = new Map();
  for (const [key, text] of runs) {
    const run: unknown = JSON.parse(text);
    const masked = await maskSecrets(host.secrets.redactAll(run), () => host.settings().catch(() => undefined));
    if (isDeepStrictEqual(masked, run)) kept.set(key, text);
  }
  return kept;
}

export function baseOf(state: State, { output }: StepResult): string {
  return output?.kind === "sync" ? output.base : state.base.sha;
}

/** The rules that hold for every step's commits, whatever its own gate checks. */
export async function screenCommits({ remote, secrets }: Host, state: State, result: StepResult): Promise<StepResult> {
  if (!result.head) return result;
  const { repository } = remote;
  const range = [result.head, `^${state.head}`, `^${baseOf(state, result)}`];
  const listed = await repository.git(["rev-list", "--objects", "--no-object-names", ...range]);
  if ((await repository.git.contents(listed.match(/\w+/g) ?? [])).some((bytes) => secrets.foundIn(bytes))) {
    return reject("The change holds a secret", ["The change holds a secret of this job, so it was not pushed."]);
  }
  // A sync only carries over what is on the two branches, which includes what people wrote.
  if (result.output?.kind === "sync") return result;
  if (await repository.git(["rev-list", "--no-merges", ...range, "--", ".github"])) {
    return reject("The change writes under .github/", ["No change may touch .github/."]);
  }
  const commits = await repository.git(["rev-list", "--no-merges", "--parents", ...range]);
  for (const [, commit = "", parent = ""] of commits.matchAll(/^(\w+) (\w+)$/gm)) {
    const filters = await filteredWrites(repository, state.base.sha, parent, commit);
    if (filters.size > 0) return reject("The change writes a file that git must filter", filterReasons(filters));
  }
  return result;
}
