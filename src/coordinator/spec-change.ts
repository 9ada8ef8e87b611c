import { unlessProblem } from "../domain/errors/problem.ts";
import type { EventOf } from "../domain/events.ts";
import { specAtCommit } from "../expert/brief/spec.ts";
import type { State } from "../pipeline/state.ts";
import { listedIn } from "../spec/listed.ts";
import { locateQuote } from "../spec/read.ts";
import type { Spec } from "../spec/spec.ts";
import type { Host } from "./host.ts";
import type { Run } from "./run/run.ts";

/** Records how the spec differs at `tip`, if it does. */
export async function recordSpecChange(
  { remote }: Host,
  run: Run,
  spec: NonNullable<State["spec"]>,
  tip: string,
): Promise<void> {
  // A spec that has been archived, or can no longer be read, stands as it was last seen.
  const now = await unlessProblem(specAtCommit(remote, spec.ref, tip));
  if (!now || now.parts.length === 0 || now.hash === spec.hash) return;
  const before = await specAtCommit(remote, spec.ref, run.state.specChange?.since ?? spec.commit);
  await run.record((state) =>
    state.spec?.hash === spec.hash && !state.end ? [specChange(state, before, now, tip)] : [],
  );
}

function specChange({ plan, scan, spec }: State, before: Spec, now: Spec, commit: string): EventOf<"spec.changed"> {
  const inScope = (plan ?? scan)?.requirements.filter(({ source }) => source) ?? [];
  const listed = new Map(listedIn(now).map((requirement) => [requirement.id, requirement]));
  const earlier = new Set(listedIn(before).map(({ id }) => id));
  const locate = locateQuote(now.parts);
  const entry = ({ id, text, file, line }: Spec["requirements"][number]): EventOf<"spec.changed">["added"][number] => ({
    id,
    text,
    source: { file, line },
  });
  const removed = inScope
    .filter(({ id, quote }) => (earlier.has(id) ? !listed.has(id) : !locate(quote)))
    .map(({ id }) => id);
  return {
    type: "spec.changed",
    commit,
    hash: now.hash,
    listed: listed.size > 0 ? [...listed.keys()] : (spec?.listed ?? []).filter((id) => !removed.includes(id)),
    added: [...listed.values()].filter(({ id }) => !earlier.has(id)).map(entry),
    reworded: inScope.flatMap(({ id, text }) => {
      const current = listed.get(id);
      return current && current.text !== text ? entry(current) : [];
    }),
    removed,
  };
}
