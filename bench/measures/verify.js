// Times `dg verify` against one plain run of the suite, in projects of five shapes.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { tempDir } from "../../test/support/repos.js";
import { LARGE, project, SHAPES } from "../support/shapes.js";

const LIMITS = { "base not cached": 3, "base cached": 2 };
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

/** Seconds on the clock and of processor time, which a busy machine distorts less. A verdict that fails throws. */
export function seconds(cwd, command, env = {}) {
  const script = 'TIMEFORMAT="%R %U %S"; { time "$@" >/dev/null 2>&1; } 2>&1';
  const options = { cwd, env: { ...process.env, LC_ALL: "C", ...env }, encoding: "utf8" };
  const [clock, user, system] = execFileSync("bash", ["-c", script, "bash", ...command], options)
    .split(" ")
    .map(Number);
  return { clock, processor: user + system };
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export function measure(built) {
  const verify = [process.execPath, join(built, "dg.mjs"), "verify", "--base", "HEAD~"];
  // Go keeps its compiled packages under XDG_CACHE_HOME too, and a person's are there already.
  const GOCACHE = execFileSync("go", ["env", "GOCACHE"], { encoding: "utf8" }).trim();
  return SHAPES.flatMap((shape) => {
    const dir = project(shape);
    if (shape !== LARGE) seconds(dir, shape.command);
    const samples = Array.from({ length: ROUNDS }, () => {
      const cache = { XDG_CACHE_HOME: tempDir(), GOCACHE };
      return [seconds(dir, shape.command), seconds(dir, verify, cache), seconds(dir, verify, cache)];
    });
    const ratios = ["clock", "processor"].flatMap((kind) =>
      Object.entries(LIMITS).map(([name, most], index) => ({
        what: `${shape.name}: dg verify, ${name}, times a plain run in ${kind} time`,
        value: median(samples.map((round) => round[index + 1][kind] / round[0][kind])),
        // Starting the runner five times is most of what a short suite's proof costs.
        most: shape === LARGE ? most : undefined,
      })),
    );
    return [
      { what: `${shape.name}: a plain run, seconds`, value: median(samples.map(([plain]) => plain.clock)) },
      ...ratios,
    ];
  });
}
