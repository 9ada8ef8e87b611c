import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Product } from "../domain/outputs/product.ts";
import { quote } from "../testing/script.ts";
import type { Testbed } from "../testing/testbed.ts";
import { withoutAnsi } from "../text/ansi.ts";
import driver from "./product-driver.mjs?raw";

export interface Probes {
  /** How long the product has to become healthy. */
  startSeconds?: number;
  /** How many requests to time for each API path. */
  requests?: number;
  /** Run in turn while the product is up, with its address in $BASE_URL. */
  commands?: string[];
  /** Host folders that those commands need. */
  readable?: string[];
  writable?: string[];
  /** The start command may ignore $PORT, or serve nothing at all. Any answer on a port that it opens will do. */
  isGuess?: boolean;
}

const Tail = z.string().transform(withoutAnsi);
/** Null where no answer came. */
const Status = z.number().nullable();

const ProductRun = z.object({
  /** `cut-short`: the whole command ran out of time, or was killed. */
  status: z.enum(["healthy", "build-failed", "exited", "unhealthy", "cut-short"]),
  /** From the start command to the first 2xx. */
  healthyMs: z.number().optional(),
  healthStatus: Status.optional(),
  exitCode: z.number().nullable().optional(),
  /** The end of what the product printed, or the build if that failed. */
  output: Tail,
  /** One GET of each page and API path. */
  answers: z.array(z.object({ path: z.string(), status: Status, ms: z.number() })).default([]),
  /** `times` is empty for a path that gave any answer but a 2xx. */
  timings: z.array(z.object({ path: z.string(), status: Status, times: z.array(z.number()) })).default([]),
  commands: z.array(z.object({ exitCode: z.number().nullable(), output: Tail })).default([]),
});
export type ProductRun = z.infer<typeof ProductRun>;

/** The command that runs a module of ours. */
export function ownProgram(source: string, ...args: string[]): string {
  return `NODE_OPTIONS= ${quote(process.execPath)} --input-type=module -e ${[source, "--", ...args].map(quote).join(" ")}`;
}

/** Builds, starts, probes and stops the product, all in one command: each has a loopback of its own. */
export async function runProduct(
  testbed: Testbed,
  treeish: string,
  product: Product,
  probes: Probes = {},
): Promise<ProductRun> {
  const { startSeconds = 60, requests = 0, commands = [], readable, writable, isGuess } = probes;
  const marker = `${randomUUID()} `;
  const input = JSON.stringify({ product, probes: { startSeconds, requests, commands, isGuess }, marker });
  // The project's NODE_OPTIONS are for its own Node, so they go round the driver.
  const command = `${ownProgram(driver, input)} "$NODE_OPTIONS"`;
  const { output } = await testbed.runCommand(treeish, command, {
    withNode: true,
    readable,
    writable,
    ownBuild: product.build,
  });
  const report = output.split("\n").find((line) => line.startsWith(marker));
  return ProductRun.parse(
    report ? JSON.parse(report.slice(marker.length)) : { status: "cut-short", output: output.slice(-3_000) },
  );
}

/** One sentence on how the start went. */
export function describeStart(
  { status, healthyMs, healthStatus, exitCode }: ProductRun,
  product: Product & Pick<Probes, "isGuess">,
): string {
  const ending = typeof exitCode === "number" ? `with exit code ${exitCode}` : "on a signal";
  switch (status) {
    case "healthy":
      return `${product.health} answered ${healthStatus} after ${healthyMs} ms.`;
    case "build-failed":
      return `The build, \`${product.build}\`, ended ${ending}.`;
    case "exited":
      return `\`${product.start}\` ended ${ending} before ${product.health} was healthy.`;
    case "unhealthy":
      return healthStatus
        ? `${product.health} answered ${healthStatus}, and never a 2xx status.`
        : `\`${product.start}\` did not answer on ${product.isGuess ? "any port" : "the port in $PORT"} in time.`;
    case "cut-short":
      return "Building, starting and probing the product was cut short, by limits.commandMinutes or a signal.";
  }
}
