import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import Bottleneck from "bottleneck";
import { oneAtATime } from "../../domain/promises.ts";

const MOST_IN_ALL = 2_000;
const MOST_IN_A_LANE = 200;

interface Lane {
  inTurn: ReturnType<typeof oneAtATime>;
  size: number;
  waiting: Set<string>;
}

/** Work in lanes. A lane does one thing at a time, in order, so that none can take more than one of the places. */
export class Queue {
  private readonly lanes = new Map<number, Lane>();
  private readonly places: Bottleneck;
  private readonly admitted = new Set<Promise<void>>();
  private readonly resting = new AbortController();
  private open = true;

  constructor(
    concurrency: number,
    /** Milliseconds before each further try. */
    private readonly pauses: number[],
  ) {
    this.places = new Bottleneck({ maxConcurrent: concurrency });
    setMaxListeners(MOST_IN_ALL, this.resting.signal);
  }

  get size(): number {
    return this.admitted.size;
  }

  /** `work` never throws, and tells whether to try again. False if there is no room. */
  add(id: number, name: string, work: () => Promise<boolean>): boolean {
    const lane = this.lanes.get(id) ?? { inTurn: oneAtATime(), size: 0, waiting: new Set<string>() };
    if (lane.waiting.has(name)) return true;
    if (this.size >= MOST_IN_ALL || lane.size >= MOST_IN_A_LANE) return false;
    this.lanes.set(id, lane);
    lane.size++;
    const attempt = (): Promise<boolean> => {
      lane.waiting.add(name);
      const start = async (): Promise<boolean> => {
        lane.waiting.delete(name);
        return this.open && work();
      };
      return lane.inTurn(() => this.places.schedule(start));
    };
    const all = this.repeat(attempt).finally(() => {
      this.admitted.delete(all);
      if (--lane.size === 0) this.lanes.delete(id);
    });
    this.admitted.add(all);
    return true;
  }

  /** Settles when a place is free. */
  vacancy(): Promise<void> {
    return this.places.schedule(async () => undefined);
  }

  /** Works on for `graceMs`, then starts nothing more. Settles when nothing runs. */
  async close(graceMs: number): Promise<void> {
    this.resting.abort();
    setTimeout(() => (this.open = false), graceMs).unref();
    while (this.size > 0) await Promise.all(this.admitted);
  }

  private async repeat(attempt: () => Promise<boolean>): Promise<void> {
    let again = await attempt();
    for (const pause of this.pauses) {
      if (!again) return;
      again = await sleep(pause, null, { signal: this.resting.signal }).then(attempt, () => false);
    }
  }
}
