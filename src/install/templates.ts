import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { z } from "zod";
import { VERIFY_WORKFLOW } from "../github/checks/pull-event.ts";
import { SCHEDULE_WORKFLOW } from "../github/write/schedule.ts";
import { Settings } from "../settings/schema.ts";
import { ACTION_FOLDER, type Choices, SCHEMA_PATH, WORKFLOW_FOLDER } from "./record.ts";
import { withoutSavingJob } from "./saving-job.ts";
import SETTINGS from "./settings.yml?raw";
import type { Stack } from "./stack.ts";

/** What an installation holds, before any edit. */
export interface Wanted {
  /** Replaced whole on an upgrade. */
  generated: Map<string, string>;
  /** Merged with a person's edits on an upgrade. */
  editable: Map<string, string>;
  /** Written once, and the person's from then on. */
  settings: string;
}

export interface Site extends Choices {
  stack: Stack;
  isEnterpriseServer: boolean;
  /** Whether the settings have other people's pull requests judged. */
  verifies: boolean;
  /** Whether a run that a workflow started may still need the schedule, which the App does not stand in for. */
  keepsSchedule: boolean;
}

/** The App does the work of these, with no runner. */
const DONE_BY_APP = /^dev-genius(-schedule|-checks|-relay|-ci)?\.yml$/;

const FETCH_STEP = /^( +)- name: Fetch the action\n(?:\1 .*\n)*\n/gm;
const CACHE_MODE = /^(?: *#.*\n)* *cache-mode:.*\n/gm;
/** No one layout suits every repository's Prettier, whose check must not fail for being installed into. */
const UNFORMATTED = "# prettier-ignore\n---\n";

/** The action leaves this beside its code when it runs. */
const WRITTEN_AT_START = "code/package.json";

const ATTRIBUTES = `# Written by dg init, which replaces these files on an upgrade.
* linguist-generated binary
action.yml diff merge
`;

function renderWorkflow(template: string, { action, isEnterpriseServer }: Site): string {
  const text = action
    ? template.replaceAll(`uses: ./${ACTION_FOLDER}`, `uses: ${action}`).replace(FETCH_STEP, "")
    : template;
  // Enterprise Server refuses a whole workflow for that key, may know no anchors, and has only the runners that its owner labels.
  return isEnterpriseServer
    ? withoutSavingJob(text).replace(CACHE_MODE, "").replaceAll("ubuntu-slim", "ubuntu-24.04")
    : text;
}

function settingsSchema(): string {
  const schema = z.toJSONSchema(Settings, {
    io: "input",
    target: "draft-7",
    // Zod names formats of its own, which a strict validator refuses. Each comes with a pattern that says the same.
    override: ({ jsonSchema }) => jsonSchema.pattern && delete jsonSchema.format,
  });
  return `${JSON.stringify({ title: "Dev-Genius settings", ...schema }, null, 2)}\n`;
}

async function readFolder(dir: string): Promise<[name: string, text: string][]> {
  const files = (await readdir(dir, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const names = files.map(({ parentPath, name }) => relative(dir, join(parentPath, name))).sort();
  return Promise.all(names.map(async (name) => [name, await readFile(join(dir, name), "utf8")]));
}

/** `home` is the folder of the built `dg`, which has the action and the workflows beside it. */
export async function wantedFiles(home: string, site: Site): Promise<Wanted> {
  const generated = new Map([
    [`${ACTION_FOLDER}/.gitattributes`, ATTRIBUTES],
    [
      `${ACTION_FOLDER}/.gitignore`,
      "# The action needs all of its files, whatever the repository ignores.\n!*\npackage.json\n",
    ],
    [SCHEMA_PATH, settingsSchema()],
  ]);
  const editable = new Map<string, string>();
  for (const [name, template] of await readFolder(join(home, "workflows"))) {
    const path = `${WORKFLOW_FOLDER}/${name}`;
    const replaced = site.app && DONE_BY_APP.test(name) && !(site.keepsSchedule && name === SCHEDULE_WORKFLOW);
    const needed = path === VERIFY_WORKFLOW ? site.verifies : !replaced;
    if (needed) editable.set(path, UNFORMATTED + renderWorkflow(template, site));
  }
  for (const [name, text] of site.action ? [] : await readFolder(join(home, "action"))) {
    const path = `${ACTION_FOLDER}/${name}`;
    // The repository's formatter sees this one, and may have its own idea of it.
    if (name === "action.yml") editable.set(path, UNFORMATTED + text);
    else if (name !== WRITTEN_AT_START) generated.set(path, text);
  }
  const commands = Object.entries(site.stack.commands).map(([name, command]) => `#   ${name}: ${command}`);
  return { generated, editable, settings: SETTINGS.replace("#   {commands}", () => commands.join("\n")) };
}
