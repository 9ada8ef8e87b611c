import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { logLine } from "../../report/text.ts";
import { DeliveryLog } from "./delivery-log.ts";
import { type App, clearScratch, performJob } from "./job.ts";
import { Queue } from "./queue.ts";
import { type Delivery, Place, Repo, SWEEP, type Work, workOf } from "./work.ts";

const EVERYWHERE_MS = 6 * 3_600_000;
const FIRST_PAUSE_MS = 10_000;
/** Together they fit in the 30 seconds that Kubernetes allows after SIGTERM. */
const GRACE_MS = 15_000;
const LAST_MS = 25_000;

/** The running App. All that it holds in memory only saves work: GitHub can tell it everything again. */
export class Service {
  private readonly queue: Queue;
  private readonly deliveries: DeliveryLog;
  /** The repositories in which a run may need the safety net. */
  private readonly armed = new Map<number, Place>();
  private readonly stopping = new AbortController();
  private readonly halted = new AbortController();
  private looking = true;

  constructor(private readonly app: App) {
    // The later tries come once the claims of the one before have lapsed.
    this.queue = new Queue(app.concurrency, [FIRST_PAUSE_MS, app.leaseMs, 4 * app.leaseMs]);
    this.deliveries = new DeliveryLog(app.api);
    setMaxListeners(app.concurrency, this.halted.signal);
  }

  get pending(): number {
    return this.queue.size + Number(this.looking);
  }

  /** Takes a delivery on, to be worked at later. False if there is no room for it. */
  take(delivery: Delivery): boolean {
    const place = Place.safeParse(delivery.payload).data;
    const work = place && workOf(delivery);
    if (place && work && !this.add(place, work)) return false;
    this.deliveries.mark(delivery.guid);
    return true;
  }

  /** Catches up now, and then does the schedule's work until it is stopped. */
  async watch(): Promise<void> {
    const { signal } = this.stopping;
    let sweptEverywhere = 0;
    while (!signal.aborted) {
      this.looking = true;
      await this.logged("Reading the delivery log", () =>
        this.deliveries.replay((delivery) => !signal.aborted && this.take(delivery)),
      );
      if (Date.now() - sweptEverywhere < EVERYWHERE_MS) await this.sweep([...this.armed.values()]);
      else if (await this.logged("Listing installations", () => this.sweepEverywhere())) sweptEverywhere = Date.now();
      await this.logged("Clearing temporary files", clearScratch);
      this.looking = false;
      await sleep(this.app.sweepMs, null, { signal }).catch(() => null);
    }
  }

  /** What is left undone is found in the delivery log, by another instance or after the next start. */
  async stop(): Promise<void> {
    this.stopping.abort();
    setTimeout(() => this.halted.abort(), LAST_MS).unref();
    await this.queue.close(GRACE_MS);
  }

  private add(place: Place, work: Work): Promise<unknown> | null {
    const { id } = place.repository;
    const arm = (): void => void this.armed.set(id, place);
    return this.queue.add(id, work.name, async () => {
      if (work === SWEEP) this.armed.delete(id);
      const again = await performJob(this.app, place, work, arm, this.halted.signal);
      if (again) arm();
      return again && work !== SWEEP;
    });
  }

  /** A few at a time, so that deliveries need not queue behind them all. */
  private async sweep(places: Place[]): Promise<void> {
    while (places.length > 0 && !this.stopping.signal.aborted) {
      const some = places.splice(0, this.app.concurrency);
      await Promise.all(some.map((place) => this.add(place, SWEEP) ?? this.armed.set(place.repository.id, place)));
    }
  }

  private async sweepEverywhere(): Promise<void> {
    const { api, probot } = this.app;
    for (const { id, account } of await api.paginate("GET /app/installations", { per_page: 100 })) {
      await this.logged(`The installation on ${account?.login}`, async () => {
        const installed = await probot.auth(Number(id));
        const listed = await installed.paginate("GET /installation/repositories", { per_page: 100 });
        const live = listed.map((repository) => Repo.parse(repository)).filter(({ archived }) => !archived);
        await this.sweep(live.map((repository) => ({ installation: { id: Number(id) }, repository })));
      });
    }
  }

  /** Tells whether it succeeded. */
  private async logged(what: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.app.probot.log.warn(logLine(`${what}: ${(error as Error).message}`));
      return false;
    }
  }
}
