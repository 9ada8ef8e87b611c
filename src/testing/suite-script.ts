import { join } from "node:path";
import type { SuiteStep } from "./recipe/steps.ts";
import type { Invocation } from "./runners/runner.ts";
import { quote } from "./script.ts";

/** A step of the test script, as one run makes it. */
export interface Planned extends SuiteStep {
  /** Its position in the whole script, which names its report. */
  index: number;
  invocation: Invocation;
}

interface Frame {
  root: string;
  out: string;
  environment: string[];
  quietSeconds?: number;
}

/** What a package manager does for a script. */
export const WITH_BINARIES = 'export PATH="$PWD/node_modules/.bin:$PATH"';

function withoutCoverage(prefix: string[]): string[] {
  const at = prefix.findIndex((word) => /(^|\/)(c8|nyc)$/.test(word));
  return at < 0 ? prefix : prefix.slice(0, prefix[at - 1] === "npx" ? at - 1 : at);
}

/** Ends the whole run once a runner that has started reports nothing for that long. */
function watchdog(out: string, seconds: number): string {
  return `dg_watch() {
    local quiet=0 last now
    while sleep 1; do
      now=$(cat ${quote(join(out, "pulse"))} "$DG_REPORT" | wc -c)
      if [ "$now" = "$last" ] && [ "$now" -gt 0 ]; then quiet=$((quiet + 1)); else quiet=0 last=$now; fi
      if [ $quiet -ge ${Math.ceil(seconds)} ]; then touch ${quote(join(out, "stalled"))}; kill -KILL 0; fi
    done
  } >/dev/null 2>&1`;
}

/** Each step runs whatever came of the one before: a linter that dislikes a new test must not hide its result. */
export function scriptFor(steps: Planned[], { root, out, environment, quietSeconds }: Frame): string {
  const lines = steps.flatMap(({ text, dir, call, index, invocation }, position) => {
    const enter = dir === (steps[position - 1]?.dir ?? ".") ? [] : [`cd ${quote(join(root, dir))}`, WITH_BINARIES];
    const record = `echo "${index} $?" >> ${quote(join(out, "status"))}`;
    if (!call) return [...enter, text, record];
    // A part of the suite cannot meet a coverage threshold.
    const prefix = invocation.files ? withoutCoverage(call.prefix) : call.prefix;
    const run = [[...prefix, ...call.runner.command(call.words, invocation)].join(" "), record];
    const watched =
      quietSeconds && call.runner.pulses
        ? [`: > ${quote(join(out, "pulse"))}; dg_watch & dg_watcher=$!`, ...run, "kill $dg_watcher"]
        : run;
    return [...enter, `export DG_REPORT=${quote(join(out, `${index}.json`))}`, ...watched];
  });
  // With NODE_TEST_CONTEXT inherited, `node --test` runs nothing and exits with 0.
  const start = ["unset NODE_TEST_CONTEXT UPDATE_SNAPSHOT PYTEST_CURRENT_TEST", WITH_BINARIES, ...environment];
  return [...start, ...(quietSeconds ? [watchdog(out, quietSeconds)] : []), ...lines].join("\n");
}
