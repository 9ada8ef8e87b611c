import { Problem } from "../../domain/errors/problem.ts";
import type { PluginEvent } from "../../domain/plugins.ts";
import { hashOf } from "../../pipeline/hash.ts";
import { filesUnder, TEAM_FOLDER, type TeamFiles } from "../../workspace/git/team-files.ts";
import { advice, mistake, NEW_NAME } from "../mistakes.ts";
import { parseFile } from "../parse.ts";
import { SETTINGS_PATH, type Settings } from "../schema.ts";
import { nearest, shortened } from "../tidy.ts";
import { Manifest, PROFILES } from "./manifest.ts";

export const PLUGINS_FOLDER = `${TEAM_FOLDER}/plugins`;
const MANIFEST = /^plugin\.ya?ml$/i;
const SECTIONS = ["gates", "hooks", "reporters", "experts", "packs"] as const;
const FIX = "Correct it on the default branch, or list the plugin under plugins.disable in the settings.";

export interface Plugin {
  id: string;
  /** The manifest's path from the top of the repository. */
  file: string;
  manifest: Manifest;
  files: TeamFiles;
  hash: string;
}

/** The plugins that the settings switch on, by id, and the events that say which were found and why each is on or off. */
export function discoverPlugins(files: TeamFiles, settings: Settings): { plugins: Plugin[]; events: PluginEvent[] } {
  const folders = foldersOf(files);
  checkSwitches(settings, [...folders.keys()]);
  const { profile, enable } = settings.plugins;
  const plugins: Plugin[] = [];
  const events: PluginEvent[] = [];
  for (const [id, folder] of folders) {
    // Its manifest is not read, so that a broken plugin can be switched off.
    if (isDisabled(settings, id)) {
      events.push({ type: "plugin.discovered", plugin: id, off: "plugins.disable lists it" });
      continue;
    }
    const plugin = readPlugin(files, id, folder);
    const own = plugin.manifest.profile;
    const named = enable.some((typed) => idOf(typed) === id);
    if (!named && PROFILES.indexOf(own) > PROFILES.indexOf(profile)) {
      events.push({
        type: "plugin.discovered",
        plugin: id,
        off: `it is for the ${own} profile, and this is ${profile}`,
      });
      continue;
    }
    const why = named ? "plugins.enable lists it" : `the profile is ${profile}`;
    plugins.push(plugin);
    events.push(
      { type: "plugin.discovered", plugin: id },
      { type: "plugin.activated", plugin: id, hash: plugin.hash, why },
    );
  }
  return { plugins, events };
}

/** One plugin as it is now, if it still exists. */
export function findPlugin(files: TeamFiles, id: string): Plugin | undefined {
  const folder = foldersOf(files).get(id);
  return folder ? readPlugin(files, id, folder) : undefined;
}

export function isDisabled({ plugins }: Settings, id: string): boolean {
  return plugins.disable.some((typed) => idOf(typed) === id);
}

/** A name as it was meant, whatever its case or width. */
export function idOf(typed: string): string {
  return typed.normalize("NFKC").trim().toLowerCase();
}

/** Each plugin's folder under the team's, by id. A misplaced manifest is refused, or its gates would be left out unseen. */
function foldersOf(files: TeamFiles): Map<string, string> {
  const folders = new Map<string, string>();
  for (const path of files.keys()) {
    const parts = path.split("/");
    const [top = "", name = ""] = parts;
    const inside = parts.length > 2 && idOf(top) === "plugins";
    const nearby = parts.length === 1 || nearest(top, ["plugins"]);
    if (!inside && nearby && MANIFEST.test(`${parts.at(-1)}`))
      throw new Problem(
        "settings",
        `${TEAM_FOLDER}/${shortened(path)} is misplaced.`,
        `Move it to ${PLUGINS_FOLDER}/<id>/.`,
      );
    if (!inside || name.startsWith(".")) continue;
    const folder = `${top}/${name}`;
    if ((folders.get(idOf(name)) ?? folder) !== folder)
      throw new Problem("settings", `${PLUGINS_FOLDER}/ has two folders for ${shortened(name)}.`, "Keep one.");
    folders.set(idOf(name), folder);
  }
  return folders;
}

function checkSwitches(settings: Settings, ids: string[]): void {
  for (const list of ["enable", "disable"] as const) {
    const unknown = settings.plugins[list].find((typed) => !ids.includes(idOf(typed)));
    if (!unknown) continue;
    const hint = ids.length > 0 ? advice(unknown, ids) : `${PLUGINS_FOLDER}/ holds none.`;
    throw mistake(
      { file: SETTINGS_PATH, field: "plugins" },
      list,
      `names ${shortened(unknown)}, which is not a plugin. ${hint}`,
    );
  }
  const both = settings.plugins.enable.find((typed) => isDisabled(settings, idOf(typed)));
  if (both)
    throw mistake({ file: SETTINGS_PATH, field: "plugins" }, "enable", `names ${both}, and so does plugins.disable.`);
}

function readPlugin(all: TeamFiles, id: string, folder: string): Plugin {
  const place = `${TEAM_FOLDER}/${shortened(folder)}`;
  if (!NEW_NAME.test(id))
    throw new Problem(
      "settings",
      `${place} is not named by an id: up to 40 letters, digits and dashes, a letter first.`,
      FIX,
    );
  const files = filesUnder(all, folder);
  const [found, second] = [...files].filter(([path]) => MANIFEST.test(path));
  if (!found || second)
    throw new Problem("settings", `${place}/ has ${second ? "more than one" : "no"} plugin.yml.`, FIX);
  const file = `${place}/${found[0]}`;
  const manifest = parseFile(found[1].text, { path: file, schema: Manifest, fix: FIX });
  checkManifest(manifest, file);
  const hash = hashOf([...files].map(([path, { bytes, executable }]) => [path, executable, bytes.toString("base64")]));
  return { id, file, manifest, files, hash };
}

function checkManifest(manifest: Manifest, file: string): void {
  if (SECTIONS.every((section) => Object.keys(manifest[section]).length === 0))
    throw new Problem("settings", `${file} adds nothing. It needs one of ${SECTIONS.join(", ")}.`, FIX);
  for (const field of SECTIONS) {
    const odd = Object.keys(manifest[field]).find((name) => !NEW_NAME.test(name));
    if (odd !== undefined)
      throw mistake({ file, field }, shortened(odd), "needs a name of up to 40 lower-case letters, digits and dashes.");
  }
  for (const [name, { before, after }] of Object.entries(manifest.hooks))
    if (before.length + after.length === 0) throw mistake({ file, field: "hooks" }, name, "needs before or after.");
}
