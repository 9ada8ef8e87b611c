import { callName, type PluginEvent, type PluginResult } from "../../domain/plugins.ts";
import type { State } from "../../pipeline/state.ts";

// These return plain text, which may hold a plugin's own words.

/** What a hook printed is left out, since QA can read these lines on the board. */
export function pluginLine(event: PluginEvent): string {
  if (event.type === "plugin.discovered")
    return `Found the plugin ${event.plugin}${event.off ? `, which is off: ${event.off}` : ""}`;
  if (event.type === "plugin.activated") return `The plugin ${event.plugin} is on: ${event.why}`;
  if (event.type === "plugin.ran") return `${subjectOf(event)} ran`;
  if (event.type === "plugin.failed") return `${subjectOf(event)} ${event.message}`;
  return `${subjectOf(event)} did not run, since the plugin was switched off during the run`;
}

function subjectOf(result: PluginResult): string {
  return `${callName(result)}${result.kind === "hook" ? `, ${result.when} ${result.unit},` : ""}`;
}

/** The commands that the run went on without. */
export function pluginLapses({ plugins }: State): string[] {
  const lapsed = [...plugins.values()].filter(
    ({ type, when }) => type === "plugin.skipped" || (type === "plugin.failed" && when === "after"),
  );
  return [...new Set(lapsed.map((result) => `${pluginLine(result)}.`))];
}

/** All that a reviewer should know of the plugins, short of their reports. */
export function pluginNotes(state: State): string[] {
  const calls = state.definition.steps.flatMap(({ plugin = [], before = [], after = [] }) =>
    [plugin, before, after].flat(),
  );
  const began = new Map(calls.map(({ plugin, hash }) => [plugin, hash]));
  const results = [...state.plugins.values()];
  return [
    ...pluginLapses(state),
    ...results.flatMap(({ plugin, hash }) =>
      hash === began.get(plugin) ? [] : `The plugin ${plugin} was edited during the run.`,
    ),
    ...results.flatMap((result) =>
      result.type === "plugin.ran" && result.kind === "hook" && result.when === "after" && result.text
        ? `${subjectOf(result)} says: ${result.text}`
        : [],
    ),
  ];
}

export function pluginReports({ plugins }: State): { title: string; text: string }[] {
  return [...plugins.values()].flatMap((result) =>
    result.type === "plugin.ran" && result.kind === "reporter" && result.text
      ? { title: `Report ${result.name}, from the plugin ${result.plugin}`, text: result.text }
      : [],
  );
}
