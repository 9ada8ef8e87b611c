import type { GitHubAccess } from "../../github/client.ts";

/** What the runner gives one job of the Action. */
export interface ActionJob {
  input(name: string): string;
  context: Pick<GitHubAccess, "apiUrl" | "serverUrl"> & {
    repo: Pick<GitHubAccess, "owner" | "repo">;
    eventName: string;
    payload: { repository?: { [field: string]: unknown }; pull_request?: unknown };
    ref: string;
    runId: number;
  };
  env: Record<string, string | undefined>;
  print(line: string): void;
  output(name: string, value: string): void;
  /** From this call on, cancelling the job aborts the signal and leaves a few seconds to record what was spent. */
  catchCancellation(): AbortSignal;
}
