import { setTimeout as sleep } from "node:timers/promises";
import { type Addition, archiveBoard, type Board, loadBoard, pushBoard } from "../../blackboard/board.ts";
import { type LedgerAt, ledgerAsSeen, loadLedger, pushLedger } from "../../blackboard/ledger.ts";
import { remember } from "../../blackboard/memory.ts";
import { LEDGER_REF, liveRef } from "../../blackboard/refs.ts";
import { fetchWork, wouldOverwrite } from "../../blackboard/work.ts";
import { Busy } from "../../domain/errors/busy.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { type Event, type EventOf, type Stamp, stopFor } from "../../domain/events.ts";
import { keyOf, type Ledger, movesDollars, spreadAfter, withRun } from "../../pipeline/daily-spend.ts";
import { settle } from "../../pipeline/decide/decide.ts";
import type { EventLog } from "../../pipeline/event-log.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { fold } from "../../pipeline/fold/fold.ts";
import { branchOf, needsSchedule, pullRequestOf, type State, type Unit, unitOfAttempt } from "../../pipeline/state.ts";
import { FALSE_REFUSAL, type PushResult } from "../../workspace/git/remote.ts";
import type { Host } from "../host.ts";
import { refused, refusedForSecret, refusedForWorkflow, SecretRefused, UNSIGNED } from "./push-refusals.ts";
import { screened } from "./screen.ts";

type Change = (state: State) => Event[] | Promise<Event[]>;
type FilesFor = (state: State) => Pick<Addition, "pages" | "runs">;

const MAX_RACES = 20;
/** Each of these is some other run's progress, so the limit only keeps a job from waiting for over a quarter of an hour. */
const MAX_LEDGER_RACES = 40;
const OWN_SYNC: Event = { type: "sync.requested", by: "Dev-Genius" };

/** One run, as one job sees it: read the log, fold, decide, append, then dispatch and publish. */
export class Run implements EventLog {
  /** Attempts that this job assigned, and so must start. */
  private readonly owed = new Set<string>();
  /** Learnt from a refusal, which costs no request where there is no such rule. */
  private signsBoard = false;
  /** What a claim is checked against, and then leased on. */
  private ledger?: LedgerAt;
  /** Whether a result went in without the ledger, which so still holds its reservation. */
  private owesLedger = false;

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
    const stamp = stampOf(host);
    const [cleaned, ...more] = await screened(host, [start, ...events]);
    const first = { ...(cleaned as typeof start), ...stamp };
    const run = new Run(host, {
      ref: liveRef(start.run),
      commit: null,
      work: start.adopted?.branch ? start.adopted.head : null,
      log: "",
      entries: [],
      state: fold([first]),
    });
    const { state, entries } = settle(run.state, more, stamp);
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

  /** Another hold on the same run, for a job that runs beside this one. */
  fork(): Run {
    return new Run(this.host, this.board);
  }

  /** Makes the run's commits available in the host's repository. */
  fetchWork(): Promise<void> {
    return fetchWork(this.host.remote, this.board);
  }

  async refresh(): Promise<boolean> {
    const before = this.board;
    const board = await loadBoard(this.host.remote, this.state.run, before);
    if (!board) throw new Problem("log", `The board of run ${this.state.run} has been deleted.`, "Start a new run.");
    this.board = board;
    return board.commit !== before.commit;
  }

  /** Starts no process unless the board has moved, so it can be done at every turn of a conversation. */
  async refreshIfMoved(): Promise<void> {
    const commit = await this.host.remote.peek(this.board.ref);
    if (commit && commit !== this.board.commit) await this.refresh();
  }

  /** The repository's spend today, for a change that reserves dollars. It is asked again if that has moved too. */
  async dailySpend({ afresh = false } = {}): Promise<Ledger> {
    if (afresh) this.ledger = await loadLedger(this.host.remote);
    this.ledger ??= await ledgerAsSeen(this.host.remote);
    return withRun(this.ledger.ledger, this.state, this.board.entries, new Date().toISOString());
  }

  async record(change: Change, filesFor?: FilesFor): Promise<void> {
    this.ledger = undefined;
    let [races, losses] = [0, 0];
    while (races < MAX_RACES && losses < MAX_LEDGER_RACES) {
      const began = performance.now();
      const { moved, reserves } = await this.tryRecord(change, filesFor, losses === 0);
      if (moved.length === 0) return;
      const lostLedger = moved.includes(LEDGER_REF);
      if (lostLedger) losses++;
      if (lostLedger && reserves) await sleep(Math.random() * spreadAfter(losses, performance.now() - began));
      if (moved.some((ref) => ref !== LEDGER_REF)) {
        await sleep(Math.random() * 50 * races++);
        await this.refresh();
      }
      if (lostLedger && reserves) await this.dailySpend({ afresh: true });
    }
    throw new Busy(`The board of run ${this.state.run} kept moving`);
  }

  /** Records what follows from the clock, or from what somebody did to the work branch. */
  catchUp(): Promise<void> {
    return this.record(() => []);
  }

  /** Takes an owed attempt for this job to run itself, if `wanted` says so. */
  keep(wanted: (unit: Unit) => boolean): string | undefined {
    const attempt = this.owedUnits().find(wanted)?.live?.id;
    if (attempt) this.owed.delete(attempt);
    return attempt;
  }

  /** Shows the state to people, starts what is due, and puts an ended run away. A failure to publish never holds the run up. */
  async flush(): Promise<void> {
    try {
      await this.host.publish(this);
    } finally {
      await this.dispatch();
      // The run's next claim makes up for a failure.
      await this.returnDollars().catch(() => null);
    }
    if (!this.state.end || needsSchedule(this.state) || this.board.ref !== liveRef(this.state.run)) return;
    // What it scanned may be far behind the base.
    if (!this.state.adopted) await remember(this.host.remote, this.state);
    if (this.state.signed || this.signsBoard) await this.host.signer?.tidy(this.state.run);
    await archiveBoard(this.host.remote, this.board);
  }

  /** Starts the attempts that this job assigned. One that is lost to a passing fault is found by the next sweep. */
  async dispatch(): Promise<void> {
    const units = this.owedUnits();
    this.owed.clear();
    for (const unit of units) {
      try {
        await this.host.dispatch(this.state, unit);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        const stop: Event = { type: "run.stopped", unit: unit.key, ...stopFor(error) };
        await this.record((state) =>
          !state.wait && unitOfAttempt(state, `${unit.live?.id}`)?.status === "assigned" ? [stop] : [],
        );
        await this.host.publish(this);
      }
    }
  }

  private owedUnits(): Unit[] {
    return [...this.owed]
      .flatMap((id) => unitOfAttempt(this.state, id) ?? [])
      .filter(({ status }) => status === "assigned");
  }

  /** Brings the run's line in the ledger up to date, unless its next claim has. */
  private async returnDollars(): Promise<void> {
    const { remote } = this.host;
    for (let losses = 1; this.owesLedger && losses <= MAX_LEDGER_RACES; losses++) {
      const began = performance.now();
      // In this order, the lease on the ledger also vouches that the board holds every reservation.
      const seen = await loadLedger(remote);
      const { state, entries } = (await loadBoard(remote, this.state.run, this.board)) ?? this.board;
      const ledger = withRun(seen.ledger, state, entries, new Date().toISOString());
      const [before, after] = [seen.ledger, ledger].map((each) => each[keyOf(state, entries)]);
      const isEntered = before?.spent === after?.spent && before?.reserved === after?.reserved;
      this.owesLedger = !isEntered && !(await pushLedger(remote, seen, ledger));
      if (this.owesLedger) await sleep(Math.random() * spreadAfter(losses, performance.now() - began));
    }
  }

  /** `moved` has the refs on which another writer got in first. Only a claim waits for a ledger that is contested. */
  private async tryRecord(
    change: Change,
    filesFor: FilesFor | undefined,
    isUncontested: boolean,
  ): Promise<{ moved: string[]; reserves: boolean }> {
    const stamp = stampOf(this.host);
    const drift = driftOf(this.board);
    const noticed = drift.length > 0 ? settle(this.state, drift, stamp) : { state: this.state, entries: [] };
    const events = await screened(this.host, await change(noticed.state));
    const reserves = events.some(({ type }) => type === "step.claimed");
    const moves = movesDollars(this.state, events);
    const entered = moves && (reserves || isUncontested) && (await this.dailySpend());
    const ledger = entered ? this.ledger : undefined;
    const add = (...extra: Event[]): Addition => {
      const { state, entries } = settle(noticed.state, [...events, ...extra], stamp);
      return { state, entries: [...noticed.entries, ...entries], pages: {}, ...filesFor?.(state), ledger };
    };

    let addition = add();
    if (lacksWork(this.board, addition.state) && (await this.host.mayPushWork?.()) !== false) {
      await this.fetchWork();
      const overwrites = await wouldOverwrite(this.host.remote.repository, { ...this.board, state: addition.state });
      addition = add(overwrites ? OWN_SYNC : { type: "work.pushed" });
    }
    if (addition.entries.length === 0) return { moved: [], reserves };
    let result = await this.push(addition);
    // The board's copy is compressed, and would carry a secret past the scan that has just found it.
    if (result.kind === "refused" && refusedForSecret(result.reason)) throw new SecretRefused();
    const { work } = this.board;
    const isAhead = addition.state.head !== (work ?? this.state.base.sha);
    if (result.kind === "refused" && isAhead && work && this.state.adopted && !FALSE_REFUSAL.test(result.reason)) {
      // The rules of a person's branch are not there to be lifted for a run.
      const patch = await this.host.remote.repository.diff(work, addition.state.head);
      result = await this.push(add(...(await screened(this.host, [{ type: "work.offered", head: work, patch }]))));
    } else if (result.kind === "refused" && isAhead) {
      // The board may still take the commits that the work branch would not.
      const stop = stopFor(
        refused(`The push to ${branchOf(this.state)} was refused. Its commits are kept on the board.`, result.reason),
      );
      // The base has replaced a workflow file that the work still has, and a sync takes the new one.
      const lags = refusedForWorkflow(result.reason) && !this.state.adopted && !this.state.held && !this.state.sync;
      const held: Event = { type: "work.held", over: work ?? undefined };
      const next: Event = lags ? OWN_SYNC : { type: "run.stopped", ...stop };
      result = await this.push(add(...(await screened(this.host, [held, next]))));
    }
    if (result.kind === "refused") throw refused("The run's board branch could not be pushed.", result.reason);
    if (result.kind === "raced") return { moved: result.moved, reserves };
    if (moves) this.owesLedger = !ledger;
    return { moved: [], reserves };
  }

  private async push(addition: Addition): Promise<PushResult> {
    const { remote, signer } = this.host;
    const sign = signer && ((commit: string, kept: string[]) => signer.sign(this.state.run, commit, kept));
    const { result, board } = await pushBoard(remote, this.board, addition, this.signsBoard ? sign : undefined);
    if (result.kind === "refused" && UNSIGNED.test(result.reason) && sign && !this.signsBoard) {
      this.signsBoard = true;
      return this.push(addition);
    }
    if (result.kind !== "pushed") return result;
    this.board = board;
    for (const entry of addition.entries) if (entry.type === "step.assigned") this.owed.add(entry.attempt);
    return result;
  }
}

/** The event that brings the log up to date with what somebody else did to the work branch. */
function driftOf({ state, work }: Board): Event[] {
  // A push would bring the branch back.
  if (state.adopted?.branch && !work && !state.end)
    return [{ type: "run.ended", outcome: "closed", note: `${state.adopted.branch} was deleted` }];
  if (state.end || state.held || !work || work === state.head || !changesCode(state.flow)) return [];
  return [{ type: "head.moved", head: work }];
}

/** Whether to push the board's copy of the work. Deleting a pull request's branch closes it, and that is left to stand. */
function lacksWork({ work, state: before }: Board, after: State): boolean {
  if (after.end || !changesCode(after.flow)) return false;
  // Held work may be refused for lagging behind the base, so a sync goes first.
  return after.held
    ? !after.wait && !after.sync?.merge
    : !work && before.head !== before.base.sha && !pullRequestOf(after);
}

function stampOf({ job }: Host): Stamp {
  return { at: new Date().toISOString(), writer: job.id };
}
