import { z } from "zod";
import { parseJson } from "../testing/report.ts";
import { some } from "../text/wording.ts";
import { NO_BROWSER, withBrowser } from "./browser.ts";
import probe from "./lighthouse-probe.mjs?raw";
import type { ProductRun } from "./product.ts";
import { type Checked, type Fault, notRun, ran } from "./result.ts";

export const REQUESTS = 200;

const Score = z.object({
  score: z.number().optional(),
  details: z.array(z.string()).default([]),
  missing: z.enum(["lighthouse", "browser"]).optional(),
  error: z.string().optional(),
});

const MISSING = {
  lighthouse: "Lighthouse is not installed. Add it to devDependencies, or put it on PATH in the step workflow.",
  browser: NO_BROWSER,
};

/** What came of one page or API path. */
interface Reading {
  path: string;
  status: number | null;
  value?: number;
  said?: string;
  fault?: string;
}

export function lighthouseCommand(page: string, limit: number): string {
  return withBrowser(probe, page, `${limit}`);
}

/** `outputs` are those of `lighthouseCommand`, one for each page. */
export function checkLighthouse(
  run: ProductRun,
  pages: string[],
  outputs: string[],
  limit: number,
  whole: boolean,
): Checked {
  const scores = outputs.map((output) => parseJson(Score, output));
  const missing = scores.find((result) => result?.missing)?.missing;
  if (missing) return notRun("lighthouse", MISSING[missing]);
  const readings = pages.map((path, index): Reading => {
    const status = run.answers.find((answer) => answer.path === path)?.status ?? null;
    const { score, details = [], error = "It gave no report." } = scores[index] ?? {};
    if (status === null || status >= 400) return { path, status };
    if (score === undefined) return { path, status, said: `${path} has no score: ${error}` };
    const fault = [`${path} scores ${score} for performance in Lighthouse, and ${limit} is needed.`, ...details];
    const said = `${path} scores ${score}`;
    return { path, status, value: score, said, fault: score < limit ? fault.join("\n") : undefined };
  });
  return judge("lighthouse", run, readings, limit, whole);
}

export function checkLatency(run: ProductRun, limit: number, whole: boolean): Checked {
  const readings = run.timings.map(({ path, status, times }): Reading => {
    const sorted = times.toSorted((a, b) => a - b);
    const [median, p99] = [50, 99].map((percent) => sorted[Math.ceil((sorted.length * percent) / 100) - 1]);
    if (p99 === undefined) return { path, status };
    const said = `${path} has a P99 of ${p99} ms over ${times.length} requests`;
    const fault = `GET ${said}, and it must be under ${limit} ms.\nThe median is ${median} ms.`;
    return { path, status, value: p99, said, fault: p99 >= limit ? fault : undefined };
  });
  return judge("latency", run, readings, limit, whole);
}

/** A quick error is no measurement. `whole` says that every task is built, so each path must exist by now. */
function judge(
  check: "lighthouse" | "latency",
  run: ProductRun,
  readings: Reading[],
  limit: number,
  whole: boolean,
): Checked {
  const answer = ({ path, status }: Reading): string => `${path} ${status ? `answers ${status}` : "gives no answer"}`;
  // A redirect or a demand to sign in may be just what the path should answer.
  const isBroken = ({ status, said }: Reading): boolean =>
    !said && (status === null || (status >= 400 && ![401, 403, 405, 429].includes(status)));
  const faults = readings.flatMap((reading): Fault[] => {
    const broken = whole && isBroken(reading) && `GET ${answer(reading)}.\nThe product printed:\n${run.output}`;
    const text = reading.fault ?? broken;
    return text ? [{ text, identity: [check, reading.path, Boolean(reading.fault)] }] : [];
  });
  const said = readings.map((reading) => reading.said ?? answer(reading));
  const values = readings.flatMap(({ value }) => value ?? []);
  const unmeasured = said.filter((_, index) => readings[index]?.value === undefined);
  const worst = check === "latency" ? Math.max(...values) : Math.min(...values);
  const figure = values.length > 0 ? { value: worst, limit } : undefined;
  if (faults.length === 0 && unmeasured.length > 0)
    return { ...notRun(check, `Measured ${values.length} of ${readings.length}: ${some(unmeasured)}`), figure };
  const demand = check === "latency" ? `the limit is ${limit} ms` : `${limit} is needed`;
  return ran(check, `${some(said)}; ${demand}.`, faults, figure);
}
