import { setTimeout as sleep } from "node:timers/promises";
import { Busy } from "../../domain/errors/busy.ts";
import { hashOf } from "../../pipeline/hash.ts";
import type { Host } from "../host.ts";

const LOOKS = 10;

/**
 * Does `work` while no other job does the work of that name, for what no log can claim. The lock is a ref whose commit
 * names the job that holds it. It is taken from a job that has ended, and a wait of over ten seconds is a passing fault.
 */
export async function inTurn<T>(
  { remote, job, jobEnded }: Pick<Host, "remote" | "job" | "jobEnded">,
  name: string,
  work: () => Promise<T>,
): Promise<T> {
  const { repository } = remote;
  const ref = `refs/dg/turn/${hashOf(name)}`;
  const own = await repository.commit(await repository.edit(null, []), null, job.id);
  let from: string | null = null;
  for (let looks = 1; looks <= LOOKS; looks++) {
    const { kind } = await remote.push([{ ref, from, to: own }]);
    // The work may be to tell somebody that pushes are refused.
    if (kind === "refused") return work();
    if (kind === "pushed") return work().finally(() => remote.push([{ ref, from: own, to: null }]));
    await sleep(200 * looks);
    const held = (await remote.refs(ref)).get(ref);
    // A lock that is released meanwhile can no longer be fetched.
    const holder = held && (await holderOf(remote, held).catch(() => null));
    from = held && holder && (await jobEnded(holder)) ? held : null;
  }
  throw new Busy(`Another job is still busy with ${name}`);
}

async function holderOf(remote: Host["remote"], commit: string): Promise<string> {
  await remote.fetchCommit(commit);
  return (await remote.repository.git(["log", "-1", "--format=%s", commit])).trim();
}
