import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../domain/errors/problem.ts";
import { readOwn } from "../install/disk.ts";
import check from "../install/leftovers/check.mjs?raw";
import manifest from "../install/leftovers/plugin.yml?raw";
import { pluginLine } from "../report/sections/plugins.ts";
import { loadSettings } from "../settings/parse.ts";
import { PLUGINS_FOLDER } from "../settings/plugins/plugins.ts";
import { checkTeamFiles } from "./team-files.ts";
import type { Terminal } from "./terminal.ts";
import { UserRepository } from "./user-repository.ts";

const EXAMPLE = `${PLUGINS_FOLDER}/leftovers`;

/** Checks and lists the plugins as they stand in the checkout, so that an edit can be tried before it is committed. */
export async function showPlugins({ example }: { example?: boolean }, terminal: Terminal): Promise<void> {
  const user = await UserRepository.find(process.cwd());
  const { root } = user;
  if (example) await addExample(root, terminal);
  const settings = await loadSettings((path) => readOwn(root, path));
  const { plugins, events } = await checkTeamFiles(user, settings);
  if (events.length === 0) return terminal.print(`${PLUGINS_FOLDER}/ holds no plugin. dg plugins --example adds one.`);
  for (const event of events) {
    const plugin = plugins.find(({ id }) => id === event.plugin);
    if (plugin && event.type === "plugin.discovered") continue;
    terminal.print(pluginLine(event));
    const { description, profile, ...sections } = plugin?.manifest ?? {};
    if (description) terminal.print(`  ${description}`);
    for (const [section, entries] of Object.entries<object>(sections))
      if (Object.keys(entries).length > 0) terminal.print(`  ${section}: ${Object.keys(entries).join(", ")}`);
  }
  terminal.print("", "A run uses the plugins that are committed on the default branch.");
}

async function addExample(root: string, terminal: Terminal): Promise<void> {
  if (existsSync(join(root, EXAMPLE)))
    throw new Problem("usage", `${EXAMPLE}/ exists already, and was left alone.`, "Delete it for a fresh copy.");
  await mkdir(join(root, EXAMPLE), { recursive: true });
  await writeFile(join(root, EXAMPLE, "plugin.yml"), manifest);
  await writeFile(join(root, EXAMPLE, "check.mjs"), check);
  terminal.print(`Wrote ${EXAMPLE}/`, "");
}
