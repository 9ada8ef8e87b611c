import { setTimeout as sleep } from "node:timers/promises";
import { type Addition, type Board, fetchHeldWork, loadBoard, pushBoard } from "../blackboard/board.ts";
import { Event, type EventOf, stopFor } from "../domain/events.ts";
import { asProblem, Problem } from "../domain/problem.ts";
import { settle } from "../pipeline/decide.ts";
import { fold } from "../pipeline/fold.ts";
import type { Ledger } from "../pipeline/ledger.ts";
import { type State, type Unit, unitOfAttempt, workBranch } from "../pipeline/state.ts";
import type { Host } from "./host.ts";

type Pages = Addition["pages"];

const MAX_RACES = 20;
const PUSH_FIX =
  "In Settings > Rules > Rulesets (or Settings > Branches), exempt dg/**/* from the rule named above. The workflows also need contents: write.";

/** One run, as one job sees it: read the log, fold, decide, append, then dispatch and publish. */
export class Run implements Ledger {
  /** Attempts that this job assigned, and so must start. */
  private readonly owed = new Set<string>();

  private constructor(
    private readonly host: Host,
    private board: Board,
  ) {}

  static async open(host: Host, run: string): Promise<Run | null> {
    const board = await loadBoard(host.remote, run);
    return board && new Run(host, board);
  }

  /** Null when another job created that run first. */
  static async create(host: Host, start: EventOf<"run.started">, events: Event[]): Promise<Run | null> {
    const first = { ...clean(host, start), at: new Date().toISOString() };
    const run = new Run(host, { commit: null, work: null, log: "", entries: [], state: fold([first]) });
    const { state, entries } = settle(run.state, events, first.at);
    const result = await run.push({ state, entries: [first, ...entries], pages: {} });
    if (result.kind === "refused") throw refused("The run's board branch could not be pushed.", result.reason);
    return result.kind === "pushed" ? run : null;
  }

  get state(): State {
    return this.board.state;
  }

  get boardCommit(): string {
    return `${this.board.commit}`;
  }

  async refresh(): Promise<boolean> {
    const before = this.board;
    const board = await loadBoard(this.host.remote, this.state.run, before);
    if (!board) throw new Problem("log", `The board of run ${this.state.run} has been deleted.`, "Start a new run.");
    this.board = board;
    return board.commit !== before.commit;
  }

  async record(change: (state: State) => Event[], pagesFor?: (state: State) => Pages): Promise<void> {
    for (let races = 0; races < MAX_RACES; races++) {
      if (await this.tryRecord(change, pagesFor)) return;
      await sleep(Math.random() * 50 * races);
      await this.refresh();
    }
    throw new Error(`The board of run ${this.state.run} kept moving`);
  }

  /** Has an assigned attempt started again, in case its dispatch was lost. */
  owe(attempt: string): void {
    this.owed.add(attempt);
  }

  /** Takes an owed attempt for this job to run itself, if `wanted` says so. */
  keep(wanted: (unit: Unit) => boolean): string | undefined {
    const attempt = this.owedUnits().find(wanted)?.live?.id;
    if (attempt) this.owed.delete(attempt);
    return attempt;
  }

  /** Shows the state to people and starts what is due. A failure to publish never holds the run up. */
  async flush(): Promise<void> {
    try {
      await this.host.publish(this);
    } finally {
      await this.dispatch();
    }
  }

  private async dispatch(): Promise<void> {
    const units = this.owedUnits();
    this.owed.clear();
    for (const unit of units) {
      try {
        await this.host.dispatch(this.state, unit);
      } catch (error) {
        const stop: Event = { type: "run.stopped", unit: unit.key, ...stopFor(asProblem(error)) };
        await this.record((state) => (unitOfAttempt(state, `${unit.live?.id}`)?.status === "assigned" ? [stop] : []));
        await this.host.publish(this);
      }
    }
  }

  private owedUnits(): Unit[] {
    return [...this.owed]
      .flatMap((id) => unitOfAttempt(this.state, id) ?? [])
      .filter(({ status }) => status === "assigned");
  }

  /** False when another writer got in first. */
  private async tryRecord(change: (state: State) => Event[], pagesFor?: (state: State) => Pages): Promise<boolean> {
    const at = new Date().toISOString();
    const drift = driftOf(this.board);
    const noticed = drift.length > 0 ? settle(this.state, drift, at) : { state: this.state, entries: [] };
    const events = change(noticed.state).map((event) => clean(this.host, event));
    if (events.length + drift.length === 0) return true;

    const add = (...extra: Event[]): Addition => {
      const { state, entries } = settle(noticed.state, [...events, ...extra], at);
      const pages = Object.entries(pagesFor?.(state) ?? {}).map(([path, text]) => [
        path,
        text && this.host.secrets.redact(text),
      ]);
      return { state, entries: [...noticed.entries, ...entries], pages: Object.fromEntries(pages) };
    };
    let addition = add();
    if (addition.state.held && !addition.state.wait && !addition.state.end) {
      await fetchHeldWork(this.host.remote, this.board);
      addition = add({ type: "work.pushed" });
    }
    let result = await this.push(addition);
    if (result.kind === "refused" && addition.state.head !== (this.board.work ?? this.state.base.sha)) {
      // The board may still take the commits that the work branch would not.
      const stop = stopFor(
        refused(
          `The push to ${workBranch(this.state.run)} was refused. Its commits are kept on the board.`,
          result.reason,
        ),
      );
      result = await this.push(add({ type: "work.held" }, clean(this.host, { type: "run.stopped", ...stop })));
    }
    if (result.kind === "refused") throw refused("The run's board branch could not be pushed.", result.reason);
    return result.kind === "pushed";
  }

  private async push(addition: Addition): ReturnType<Host["remote"]["push"]> {
    const { result, board } = await pushBoard(this.host.remote, this.board, addition);
    if (result.kind !== "pushed") return result;
    this.board = board;
    for (const entry of addition.entries) if (entry.type === "step.assigned") this.owed.add(entry.attempt);
    return result;
  }
}

/** The event that brings the log up to date with what somebody else did to the work branch. */
function driftOf({ state, work }: Board): Event[] {
  if (state.end || state.held || !work || work === state.head) return [];
  return [{ type: "head.moved", head: work }];
}

/** The event as the log will hold it: free of secrets, and sure to be readable again. */
function clean<E extends Event>(host: Host, event: E): E {
  return Event.parse(host.secrets.redactAll(event)) as E;
}

function refused(message: string, reason: string): Problem {
  return new Problem("push", message, PUSH_FIX, reason);
}
