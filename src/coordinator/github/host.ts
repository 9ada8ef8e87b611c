import type { GateWriter } from "../../github/checks/statuses.ts";
import type { GitHub } from "../../github/client.ts";
import type { Authority } from "../../github/read/commands/authority.ts";
import type { Host } from "../host.ts";

export interface GitHubHost extends Host {
  github: GitHub;
  authority: Authority;
  /** The name that the job was given, unless the branch has been renamed since. */
  defaultBranch(): Promise<string>;
  /** Every gate result goes through this. It writes commit statuses unless the door supplies another. */
  showGates: GateWriter;
  /** Turns the safety net on. It comes before a job's first change, so that the job may die at any point after. */
  arm(): Promise<void>;
}
