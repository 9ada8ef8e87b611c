import { asProblem, Problem } from "../../domain/errors/problem.ts";
import { callName, type PluginCall } from "../../domain/plugins.ts";
import type { StepContext, StepResult } from "../../expert/step.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { clean, cut } from "../../text/escape.ts";
import { type Answer, invoke, PLUGIN_FIX, type Reading } from "./invoke.ts";

const MAX_CHARS = { hook: 4_000, reporter: 20_000 };

/**
 * Runs a step between its hooks. One that fails before it stops the run, while nothing has been spent. One that fails
 * after it is logged and shown, and the result, which has been paid for, stands.
 */
export async function withHooks(context: StepContext, run: () => Promise<StepResult>): Promise<StepResult> {
  const { before = [], after = [] } = stepOf(context.state, context.unit);
  for (const call of before) {
    const { event } = await invoke(context, call, { when: "before" }, textOf(call));
    if (event.type === "plugin.failed")
      throw new Problem("plugin", `${callName(call)} ${event.message}.`, PLUGIN_FIX, event.detail || undefined);
  }
  const result = await run();
  if (result.ending.kind !== "pass" && result.ending.kind !== "reject") return result;
  for (const call of after) {
    await invoke(context, call, { when: "after", result }, textOf(call)).catch((error) => {
      const fault = { message: "could not be run", detail: asProblem(error).message };
      context.events.push({ type: "plugin.failed", ...call, unit: context.unit.key, when: "after", ...fault });
    });
  }
  return result;
}

function textOf({ kind }: PluginCall): (answer: Answer) => Reading<null> {
  return ({ stdout, exitCode }) =>
    exitCode === 0
      ? { value: null, text: cut(clean(stdout).trimEnd(), MAX_CHARS[kind === "reporter" ? kind : "hook"]) }
      : { fault: `failed with exit code ${exitCode}` };
}
