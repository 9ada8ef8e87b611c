import type { ModelAccess } from "../agent/client.ts";
import type { Job } from "../domain/events.ts";
import type { Ledger } from "../pipeline/ledger.ts";
import type { State, Unit } from "../pipeline/state.ts";
import type { Settings } from "../settings/schema.ts";
import type { Activity, ConfirmApproval } from "../steps/step.ts";
import type { Remote } from "../workspace/remote.ts";
import type { Secrets } from "../workspace/secrets.ts";

/** What a door gives the core. */
export interface Host {
  publisher: State["publisher"];
  remote: Remote;
  secrets: Secrets;
  settings(): Promise<Settings>;
  /** Starts a job for the unit's live attempt. Starting it twice is harmless. */
  dispatch(state: State, unit: Unit): Promise<void>;
  /** Makes what people see agree with the state. */
  publish(ledger: Ledger): Promise<void>;
  jobEnded(job: Job): Promise<boolean>;
}

/** What a job needs on top of that to run steps. */
export interface Worker {
  job: Job;
  scratch: string;
  model: ModelAccess;
  registryToken?: string;
  sandboxed: boolean;
  /** Whether its time is billed, and so counts against the cap on runner minutes. */
  metered: boolean;
  /** The process's environment. Only what locates toolchains is taken from it. */
  hostEnv: Record<string, string | undefined>;
  confirmApproval: ConfirmApproval;
  report(activity: Activity | { kind: "started" | "finished"; state: State; unit: Unit }): void;
  signal?: AbortSignal;
}
