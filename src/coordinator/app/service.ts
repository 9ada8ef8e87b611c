import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isTransient } from "../../github/client.ts";
import { logLine } from "../../text/escape.ts";
import { DeliveryLog } from "./delivery-log.ts";
import { type App, clearScratch, performJob } from "./job.ts";
import { Queue } from "./queue.ts";
import { type Delivery, Place, RECENT_PULLS, Repo, SWEEP, type Work, workOf } from "./work.ts";

const EVERYWHERE_MS = 6 * 3_600_000;
const FIRST_PAUSE_MS = 10_000;
/** Together they fit in the 30 seconds that Kubernetes allows after SIGTERM. */
const GRACE_MS = 15_000;
const LAST_MS = 25_000;

const keyOf = ({ repository }: Place, { name }: Work): string => `${repository.id} ${name}`;

/** The running App. All that it holds in memory only saves work: GitHub can tell it everything again. */
export class Service {
  private readonly queue: Queue;
  private readonly deliveries: DeliveryLog;
  /** The repositories in which a run may need the safety net. */
  private readonly armed = new Map<number, Place>();
  /** What the next sweep must try, by repository and name. */
  private readonly owed = new Map<string, [Place, Work]>();
  /** The accounts of the installations whose repositories have yet to be listed for a sweep. */
  private readonly unlisted = new Map<number, string | undefined>();
  private listedAt = 0;
  private readonly stopping = new AbortController();
  private readonly halted = new AbortController();
  private looking = true;

  constructor(private readonly app: App) {
    // The later tries come once the claims of the one before have lapsed, and the last outlasts a spent rate limit.
    this.queue = new Queue(app.concurrency, [FIRST_PAUSE_MS, app.leaseMs, 4 * app.leaseMs, 12 * app.leaseMs]);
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
    while (!signal.aborted) {
      this.looking = true;
      await this.logged("Reading the delivery log", () =>
        this.deliveries.replay((delivery) => !signal.aborted && this.take(delivery)),
      );
      if (Date.now() - this.listedAt > EVERYWHERE_MS)
        await this.logged("Listing installations", () => this.listInstallations());
      for (const [id, account] of this.unlisted)
        await this.logged(`The installation on ${account}`, () => this.armInstallation(id));
      await this.sweep();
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

  private add(place: Place, work: Work, retries = true): boolean {
    const { id } = place.repository;
    const arm = (): void => void this.armed.set(id, place);
    return this.queue.add(id, work.name, async () => {
      if (work === SWEEP) this.armed.delete(id);
      const again = await performJob(this.app, place, work, arm, this.halted.signal);
      if (again) arm();
      if (again && work.staysOwed) this.owed.set(keyOf(place, work), [place, work]);
      else this.owed.delete(keyOf(place, work));
      return again && retries && work !== SWEEP;
    });
  }

  /** Each waits for a place, so that deliveries need not queue behind them all, but none waits for another to end. */
  private async sweep(): Promise<void> {
    const sweeps = [...this.armed.values()].map((place): [Place, Work] => [place, SWEEP]);
    for (const [place, work] of [...sweeps, ...this.owed.values()]) {
      await this.queue.vacancy();
      if (!this.stopping.signal.aborted) this.add(place, work, false);
    }
  }

  private async listInstallations(): Promise<void> {
    for (const { id, account } of await this.app.api.paginate("GET /app/installations", { per_page: 100 }))
      this.unlisted.set(Number(id), account?.login);
    this.listedAt = Date.now();
  }

  private async armInstallation(id: number): Promise<void> {
    const installed = await this.app.probot.auth(id);
    const listed = await installed.paginate("GET /installation/repositories", { per_page: 100 }).catch((error) => {
      if (!isTransient(error)) this.unlisted.delete(id);
      throw error;
    });
    this.unlisted.delete(id);
    for (const repository of listed.map((each) => Repo.parse(each)).filter(({ archived }) => !archived)) {
      const place = { installation: { id }, repository };
      this.armed.set(repository.id, place);
      this.owed.set(keyOf(place, RECENT_PULLS), [place, RECENT_PULLS]);
    }
  }

  private async logged(what: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.app.probot.log.warn(logLine(`${what}: ${(error as Error).message}`));
    }
  }
}
