// Preloaded into every Node process of a job. The action's own writes down what it started and its peak memory.
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";

if (process.argv[1].endsWith("dev-genius/main")) {
  const programs = [];
  subscribe("child_process", ({ process: child }) => child.once("spawn", () => programs.push(child.spawnfile)));
  process.on("exit", () => {
    const megabytes = process.resourceUsage().maxRSS / 1024;
    appendFileSync(process.env.BENCH_PROBE, `${JSON.stringify({ programs, megabytes })}\n`);
  });
}
