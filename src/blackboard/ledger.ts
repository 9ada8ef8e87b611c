import { z } from "zod";
import { orElse } from "../domain/errors/or-else.ts";
import type { Ledger } from "../pipeline/daily-spend.ts";
import { isGone, type Remote } from "../workspace/git/remote.ts";
import { LEDGER_REF } from "./refs.ts";

// The ledger is a file in whichever board commit last changed it, and its ref names that commit. So it takes no commit
// or push of its own, and a claim and its reservation land together or not at all. Only a result that lost a race for it is
// entered later, by a commit that holds nothing else.

export const LEDGER_PATH = ".dev-genius/spend.json";

export interface LedgerAt {
  /** Null where no step has ever been paid for. */
  commit: string | null;
  ledger: Ledger;
}

const Stored = z.record(z.string(), z.object({ at: z.iso.datetime(), spent: z.number(), reserved: z.number() }));
const lastSeen = new WeakMap<Remote, LedgerAt>();

/** The ledger as this job last saw it. That may be out of date, in which case a push that rests on it loses its lease. */
export async function ledgerAsSeen(remote: Remote): Promise<LedgerAt> {
  const known = lastSeen.get(remote);
  if (known) return known;
  const ahead = await remote.readAhead(LEDGER_REF, LEDGER_PATH);
  return ahead ? noteLedger(remote, { commit: ahead.commit, ledger: parsed(ahead.text) }) : loadLedger(remote);
}

export async function loadLedger(remote: Remote, gone?: string): Promise<LedgerAt> {
  const commit = (await remote.refs(LEDGER_REF)).get(LEDGER_REF) ?? null;
  try {
    if (commit) await remote.fetchCommit(commit);
  } catch (error) {
    // No ref leads to a commit that held only the ledger, once another has taken its place.
    if (commit && commit !== gone && isGone(error)) return loadLedger(remote, commit);
    throw error;
  }
  return noteLedger(remote, { commit, ledger: parsed(commit && (await remote.repository.read(commit, LEDGER_PATH))) });
}

export function noteLedger(remote: Remote, seen: LedgerAt): LedgerAt {
  lastSeen.set(remote, seen);
  return seen;
}

/** False if another job got in first. */
export async function pushLedger(remote: Remote, from: LedgerAt, ledger: Ledger): Promise<boolean> {
  const { repository } = remote;
  const tree = await repository.edit(null, [[LEDGER_PATH, JSON.stringify(ledger, null, 2)]]);
  const commit = await repository.commit(tree, null, "Return unused dollars\n");
  const { kind } = await remote.push([{ ref: LEDGER_REF, from: from.commit, to: commit }]);
  if (kind === "pushed") noteLedger(remote, { commit, ledger });
  return kind !== "raced";
}

/** One that cannot be read starts afresh, and each live run enters its line again. */
function parsed(text: string | null): Ledger {
  return orElse(() => Stored.parse(JSON.parse(`${text}`)), {});
}
