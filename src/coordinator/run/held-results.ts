import { z } from "zod";
import { commitsOf } from "../../blackboard/drafts.ts";
import { LOG_PATH } from "../../blackboard/log.ts";
import { pictureEdits } from "../../blackboard/pictures.ts";
import { redCommitsOf } from "../../blackboard/work.ts";
import { Event } from "../../domain/events.ts";
import type { Host } from "../host.ts";
import { type Finished, recordResult } from "./record-result.ts";
import type { Run } from "./run.ts";
import { screened } from "./screen.ts";

// A result that the board's branch would not take waits under a ref that no branch rule covers. Its commits are its parents.

const PATH = "result.json";
const Held = z.object({ from: z.string(), events: z.array(Event) });

const heldRef = (run: Run, attempt: string): string => `refs/dg/held/${run.state.run}/${attempt}`;

export async function holdResult(host: Host, run: Run, finished: Finished): Promise<void> {
  const { attempt, from, result, draft, cost } = finished;
  const { repository } = host.remote;
  const events = await screened(host, [{ type: "step.finished", attempt, ...result, draft, cost }, ...finished.events]);
  const pictures = pictureEdits(result.output, (await repository.read(run.boardCommit, LOG_PATH)) ?? "");
  const tree = await repository.edit(null, [[PATH, JSON.stringify({ from, events })], ...pictures]);
  // Those of earlier attempts are on the board, and may not be here.
  const reds = redCommitsOf(result.output).filter((sha) => repository.known.has(sha));
  const parents = [result.head ?? [], reds, draft ? commitsOf(draft) : []].flat();
  const to = await repository.commit(tree, parents, `The result of ${attempt}\n`);
  await host.remote.push([{ ref: heldRef(run, attempt), from: null, to }]);
}

/** Logs the result that the attempt's job had to leave, if there is one. */
export async function recordHeldResult(host: Host, run: Run, attempt: string): Promise<void> {
  const { remote } = host;
  const ref = heldRef(run, attempt);
  const commit = (await remote.refs(ref)).get(ref);
  const unit = run.state.units.get(`${run.state.claims.get(attempt)?.unit}`);
  if (!commit || !unit) return;
  await run.fetchWork();
  await remote.fetchHistory(commit);
  const { from, events } = Held.parse(JSON.parse(`${await remote.repository.read(commit, PATH)}`));
  const [first, ...others] = events;
  if (first?.type !== "step.finished") return;
  const { type, attempt: _, draft, cost, ...result } = first;
  // A host that may not push the agents' code leaves that to one that may.
  if (result.head && host.mayPushWork) others.push({ type: "work.held", over: from });
  await recordResult(host, run, { attempt, unit, from, result, draft, cost, events: others });
  await remote.push([{ ref, from: commit, to: null }]);
}
