import type { Event } from "../domain/events.ts";
import type { State } from "./state.ts";

/** A publisher's hold on a run. */
export interface EventLog {
  readonly state: State;
  readonly boardCommit: string;
  /** Appends what `change` returns. It is asked again, with the newer state, whenever another writer got in first. */
  record(change: (state: State) => Event[] | Promise<Event[]>): Promise<void>;
  /** Reads the board again, and tells whether it had moved. */
  refresh(): Promise<boolean>;
}
