import { mkdir, mkdtemp, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import type { PluginCall, PluginResult } from "../../domain/plugins.ts";
import type { StepContext } from "../../expert/step.ts";
import { findPlugin, isDisabled, type Plugin } from "../../settings/plugins/plugins.ts";
import { quote } from "../../testing/script.ts";
import { Checkout } from "../../workspace/git/checkout.ts";
import { writeTeamFiles } from "../../workspace/git/team-files.ts";
import { inputFor, type Moment } from "./input.ts";

const MAX_ANSWER_BYTES = 1_000_000;
const DETAIL_CHARS = 3_000;

export const PLUGIN_FIX =
  "Mend the plugin on the default branch, or list it under plugins.disable in the settings, then retry.";

export interface Answer {
  stdout: string;
  exitCode: number;
}

/** `text` is for the log. A `fault` finishes a sentence about the command, such as "printed no JSON". */
export type Reading<T> = { value: T; text: string } | { fault: string };

/** Runs one command of a plugin as the default branch now has it, and logs how that ended. */
export async function invoke<T>(
  context: StepContext,
  call: PluginCall,
  moment: Moment,
  read: (answer: Answer) => Reading<T>,
): Promise<{ event: PluginResult; value?: T }> {
  const about = { ...call, unit: context.unit.key, when: moment.when };
  const logged = (event: PluginResult, value?: T) => {
    context.events.push(event);
    return { event, value };
  };
  const failed = (message: string, detail = "") =>
    logged({ type: "plugin.failed", ...about, message, detail: detail.trim().slice(-DETAIL_CHARS) });

  if (isDisabled(context.settings, call.plugin)) return logged({ type: "plugin.skipped", ...about });
  let plugin: Plugin | undefined;
  try {
    plugin = findPlugin(context.teamFiles, call.plugin);
  } catch (error) {
    if (error instanceof Problem) return failed("can no longer be read", error.message);
    throw error;
  }
  const commands = plugin?.manifest[`${call.kind}s`] ?? {};
  const command = new Map(Object.entries(commands)).get(call.name);
  if (!plugin || !command) return failed("has been removed since the run began");
  about.hash = plugin.hash;

  const { stdout, exitCode, timedOut, output } = await execute(
    context,
    plugin,
    command,
    await inputFor(context, call, moment),
  );
  if (timedOut) return failed(`was ended at its limit of ${command.seconds} seconds`, output);
  if (stdout === null) return failed(`printed more than ${MAX_ANSWER_BYTES} bytes`, output);
  const reading = exitCode === null ? { fault: "was killed" } : read({ stdout, exitCode });
  if ("fault" in reading) return failed(reading.fault, `${stdout.slice(0, DETAIL_CHARS / 3)}\n${output}`);
  return logged({ type: "plugin.ran", ...about, text: reading.text }, reading.value);
}

/** `stdout` is null if there was too much of it. `output` is the standard error. */
async function execute(
  context: StepContext,
  plugin: Plugin,
  { run, seconds }: { run: string; seconds: number },
  input: Awaited<ReturnType<typeof inputFor>>,
) {
  const dir = await mkdtemp(join(context.scratch, "plugin-"));
  const [own, checkout, home] = [join(dir, "plugin"), join(dir, "checkout"), join(dir, "home")];
  const [question, answer] = [join(dir, "input.json"), join(dir, "answer")];
  await writeTeamFiles(plugin.files, own);
  await Checkout.create(context.repository, input.change.head, checkout);
  await mkdir(home);
  await writeFile(question, JSON.stringify({ ...input, checkout }));
  await writeFile(answer, "");
  const script = [
    `set -o pipefail; PATH="$PATH":${quote(dirname(process.execPath))}`,
    `bash -c ${quote(run)} < ${quote(question)} | head -c ${MAX_ANSWER_BYTES + 1} > ${quote(answer)}`,
  ].join("\n");
  const shell = await context.openShell();
  const result = await shell.run(script, {
    root: checkout,
    // It starts among its own files, so that `node check.mjs` can never mean a file of the change.
    cwd: own,
    seconds,
    // An agent of this step has had the usual HOME.
    env: { HOME: home, DG_CHECKOUT: checkout },
    readable: [own, question],
    // Mounted as a file, the answer cannot be swapped for a link.
    writable: [home, answer],
    withNode: true,
  });
  const fits = (await stat(answer)).size <= MAX_ANSWER_BYTES;
  return { ...result, stdout: fits ? new TextDecoder().decode(await readFile(answer)) : null };
}
