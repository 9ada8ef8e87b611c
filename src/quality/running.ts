import type { Product } from "../domain/outputs/product.ts";
import type { Quality } from "../settings/quality.ts";
import type { Testbed } from "../testing/testbed.ts";
import { browserFolders } from "./browser.ts";
import { describeStart, runProduct } from "./product.ts";
import { type Checked, notRun, ran } from "./result.ts";
import { checkLatency, checkLighthouse, lighthouseCommand, REQUESTS } from "./speed.ts";

export const RUNNING_CHECKS = ["e2e", "lighthouse", "latency"] as const;
export type RunningCheck = (typeof RUNNING_CHECKS)[number];

export interface RunningSetting {
  testbed: Testbed;
  base: string;
  product?: Product;
  e2e?: string;
  quality: Quality;
  /** Whether every task is built. Until then the product need not start. */
  whole: boolean;
}

/** Why there is nothing for a check to do, if that is so. */
export function unconfigured(check: RunningCheck, { product, e2e }: RunningSetting): string | undefined {
  if (check === "e2e") return e2e ? undefined : "commands.e2e is not set.";
  if (!product) return "product.start is not set, so there is nothing to start.";
  const list = check === "lighthouse" ? "pages" : "api";
  return product[list].length > 0 ? undefined : `product.${list} names no path.`;
}

/** The checks that need the product running, on one start of it. Each must be configured. */
export async function checkRunning(checks: RunningCheck[], setting: RunningSetting, tree: string): Promise<Checked[]> {
  const { testbed, product, quality, whole, e2e = "" } = setting;
  if (checks.length === 0) return [];
  if (!product) return [await judgeE2e(setting, await testbed.runCommand(tree, e2e, { readable: browserFolders() }))];

  const pages = checks.includes("lighthouse") ? product.pages : [];
  const run = await runProduct(testbed, tree, product, {
    startSeconds: quality.startSeconds,
    requests: checks.includes("latency") ? REQUESTS : 0,
    // End-to-end tests go last, since they change what the product holds.
    commands: [
      ...pages.map((page) => lighthouseCommand(page, quality.lighthouse)),
      ...(checks.includes("e2e") ? [e2e] : []),
    ],
    readable: browserFolders(),
  });
  if (run.status !== "healthy") {
    const why = describeStart(run, product);
    const fault = { text: `The product could not be checked. ${why}\n${run.output}`, identity: [run.status] };
    return checks.map((check) =>
      whole ? ran(check, why, [fault]) : notRun(check, `Tasks remain, and the product is not up yet. ${why}`),
    );
  }
  const outputs = run.commands.map(({ output }) => output);
  const results: Checked[] = [];
  for (const check of checks) {
    if (check === "e2e") results.push(await judgeE2e(setting, run.commands.at(-1)));
    else if (check === "latency") results.push(checkLatency(run, quality.latencyMs, whole));
    else results.push(checkLighthouse(run, pages, outputs.slice(0, pages.length), quality.lighthouse, whole));
  }
  return results;
}

/** A test that the change broke can never be waived. */
async function judgeE2e(
  { testbed, base, product, quality, whole, e2e = "" }: RunningSetting,
  result: { exitCode: number | null; output: string } | undefined,
): Promise<Checked> {
  if (result?.exitCode === 0) return ran("e2e", `${e2e} passed.`);
  const readable = browserFolders();
  const before = product
    ? (await runProduct(testbed, base, product, { startSeconds: quality.startSeconds, commands: [e2e], readable }))
        .commands[0]
    : await testbed.runCommand(base, e2e, { readable });
  const isBroken = before?.exitCode === 0;
  if (!isBroken && !whole) return notRun("e2e", `Tasks remain, and ${e2e} fails before the change too.`);
  const summary = `${e2e} failed${isBroken ? "" : ", as it does before the change"}.`;
  const text = `The end-to-end tests: ${summary}\n${result?.output.slice(-3_000)}`;
  return ran("e2e", summary, [{ text, identity: isBroken ? undefined : [e2e] }]);
}
