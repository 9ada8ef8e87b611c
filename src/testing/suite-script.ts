import { join } from "node:path";
import type { SuiteStep } from "./recipe/steps.ts";
import type { Invocation, Runner } from "./runners/runner.ts";
import { quote } from "./script.ts";

/** A step of the test script, as one run makes it. */
export interface Planned extends SuiteStep {
  /** Its position in the whole script, which names its report. */
  index: number;
  invocation: Invocation;
  /** The files, from its folder, for each of which it is started. They are listed in the asset `<index>.files`. */
  each?: string[];
}

interface Frame {
  root: string;
  out: string;
  environment: string[];
  quietSeconds?: number;
}

/** What a package manager does for a script. */
export const WITH_BINARIES = 'export PATH="$PWD/node_modules/.bin:$PATH"';

const COVERAGE_TOOL = /(^|\/)(c8|nyc)$/;

/** Whether nyc's settings have it load something first, such as a compiler. */
const NYC_PRELOADS = `{ cat .nycrc* nyc.config.*; sed -n '/"nyc": *{/,/^  *}/p' package.json; } 2>/dev/null | grep -qE 'require|extends'`;

/** What the tests need of the tool, and the variables that are set after it, stay. */
function withoutCoverage(prefix: string[]): string[] {
  const at = prefix.findIndex((word) => COVERAGE_TOOL.test(word));
  if (at < 0) return prefix;
  const start = prefix[at - 1] === "npx" ? at - 1 : at;
  const found = prefix.findIndex((word, index) => index > at && /^(cross-)?env$/.test(word));
  const end = found < 0 ? prefix.length : found;
  const own = prefix.slice(at, end);
  const preloads = own.filter(
    (word, index) => /^(-i|--require)(=|$)/.test(word) || /^(-i|--require)$/.test(`${own[index - 1]}`),
  );
  const idle = [...prefix.slice(start, at + 1), ...preloads, "--instrument=false --check-coverage=false --silent=true"];
  const needed = preloads.length > 0 ? idle : [`$(${NYC_PRELOADS} && echo ${idle.join(" ")})`];
  return [...prefix.slice(0, start), ...(prefix[at]?.endsWith("nyc") ? needed : []), ...prefix.slice(end)];
}

/** Steps share a shell, so that what one exports reaches the next. None may end it. */
function contained(text: string): string {
  return /\b(exit|exec)\b/.test(text) ? `(${text}\n)` : text;
}

/** Starts a runner, and notes its exit code under `key`. */
function start(command: string[], runner: Runner, key: string, out: string): string[] {
  const text = contained(command.join(" "));
  return [
    `export DG_REPORT=${quote(out)}/${key}.json`,
    runner.captures ? `{ ${text}\n} >>"$DG_REPORT" 2>>"$DG_REPORT.log"` : text,
    `echo "${key} $?" >> ${quote(join(out, "status"))}`,
    ...(runner.captures ? ['tail -qc 100000 "$DG_REPORT" "$DG_REPORT.log"'] : []),
  ];
}

/** A tool that measures coverage goes around the whole loop, since no one file meets its thresholds. */
function loop(
  prefix: string[],
  command: string[],
  runner: Runner,
  { index, invocation }: Planned,
  out: string,
): string {
  const isMeasured = prefix.some((word) => COVERAGE_TOOL.test(word)) && !/node$|tsx$/.test(prefix.join(" "));
  const inner = isMeasured ? command : [...withoutCoverage(prefix), ...command];
  const script = [
    "dg_count=0; while IFS= read -r DG_FILE <&9; do",
    ...start(inner, runner, `${index}-$dg_count`, out),
    `dg_count=$((dg_count + 1)); done 9< ${quote(join(invocation.assets, `${index}.files`))}`,
  ].join("\n");
  return isMeasured ? `${prefix.join(" ")} bash -c ${quote(script)}` : script;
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
  const lines = steps.flatMap((step, position) => {
    const { text, dir, call, index, invocation } = step;
    const enter = dir === (steps[position - 1]?.dir ?? ".") ? [] : [`cd ${quote(join(root, dir))}`, WITH_BINARIES];
    const record = `echo "${index} $?" >> ${quote(join(out, "status"))}`;
    if (!call) return [...enter, contained(text), record, "set +e"];
    // A part of the suite cannot meet a coverage threshold.
    const prefix = invocation.files ? withoutCoverage(call.prefix) : call.prefix;
    const command = call.runner.command(call.words, invocation);
    if (step.each) return [...enter, loop(prefix, command, call.runner, step, out), record];
    const [name, ...run] = start([...prefix, ...command], call.runner, `${index}`, out);
    const watched =
      quietSeconds && call.runner.pulses
        ? [`: > ${quote(join(out, "pulse"))}; dg_watch & dg_watcher=$!`, ...run, "kill $dg_watcher"]
        : run;
    return [...enter, name, ...watched];
  });
  // With NODE_TEST_CONTEXT inherited, `node --test` runs nothing and exits with 0.
  const first = ["unset NODE_TEST_CONTEXT UPDATE_SNAPSHOT PYTEST_CURRENT_TEST", WITH_BINARIES, ...environment];
  return [...first, ...(quietSeconds ? [watchdog(out, quietSeconds)] : []), ...lines].join("\n");
}
