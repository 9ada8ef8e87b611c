import type { Host } from "./host.ts";
import type { Run } from "./run/run.ts";

/** Records a change to the run's spec on the base branch, by its content and not its date. */
export async function watchSpec(host: Host, run: Run): Promise<void> {
  const { spec, base, end } = run.state;
  const tip = spec && !end && (await host.remote.head(base.branch));
  if (tip && tip !== spec.commit) await (await import("./spec-change.ts")).recordSpecChange(host, run, spec, tip);
}
