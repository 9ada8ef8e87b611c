import { Problem } from "../domain/errors/problem.ts";
import type { StepContext } from "../expert/step.ts";
import { hashOf } from "../pipeline/hash.ts";
import { LAYOUTS } from "../report/templates/layouts.ts";
import { fill, placementFaults, type Template, variableFaults } from "../report/templates/template.ts";
import { nearest, shortened } from "../settings/tidy.ts";
import { firstOf } from "../text/wording.ts";
import { TEAM_FOLDER, type TeamFiles } from "../workspace/git/team-files.ts";
import { PROMPTS } from "./prompts.ts";

const MAX_CHARS = 20_000;
const MAX_LISTED = 20;
const FOLDERS = ["prompts", "templates"];
const STAMP = /^<!-- Copy ([0-9a-f]{16})\./;

/** Every prompt and layout, by its path in the team's folder. */
export const TEMPLATES = new Map<string, Template>([
  ...Object.entries(PROMPTS).map(([name, text]) => [`prompts/${name}.md`, { text, variables: [] }] as const),
  ...Object.entries(LAYOUTS).map(([name, layout]) => [`templates/${name}.md`, layout] as const),
]);

/** The named prompts as one, each in the team's words where it has edited them. */
export function promptOf({ teamFiles }: Pick<StepContext, "teamFiles">, ...names: (keyof typeof PROMPTS)[]): string {
  const edits = editsIn(teamFiles);
  const textOf = (name: keyof typeof PROMPTS): string => {
    const edit = edits.get(`prompts/${name}.md`);
    return edit ? `${fill(edit, {}).join("\n\n")}\n` : PROMPTS[name];
  };
  return names.map(textOf).join("\n");
}

/** The layouts that the team has edited, by name. It refuses a faulty prompt too. */
export function editedLayouts(files: TeamFiles): Record<string, string> {
  const layouts = [...editsIn(files)].filter(([path]) => path.startsWith("templates/"));
  return Object.fromEntries(layouts.map(([path, text]) => [path.slice("templates/".length, -".md".length), text]));
}

/** A template as a team gets it. The stamp tells later versions whether it has been edited. */
export function copyOf({ text, variables, required = [] }: Template): string {
  const listed = variables.map((name) => `{{${name}}}${required.includes(name) ? " (required)" : ""}`).join(", ");
  const note = `Dev-Genius uses its own latest text until you edit this one.${listed && ` Variables: ${listed}.`}`;
  return `<!-- Copy ${fingerprint(text)}. ${note} -->\n\n${text}`;
}

/** Whether a file is exactly a copy that this or another version made. */
export function isUntouched(text: string): boolean {
  return STAMP.exec(text)?.[1] === fingerprint(text.slice(text.indexOf("\n") + 1));
}

function fingerprint(text: string): string {
  return hashOf(text.trim());
}

/** The edited texts, by the path of their template. One Problem names everything that is wrong. */
function editsIn(files: TeamFiles): Map<string, string> {
  const edits = new Map<string, string>();
  const faults: string[] = [];
  for (const [path, file] of files) {
    const known = path.toLowerCase();
    if (!isMeantAsTemplate(known) || isUntouched(file.text)) continue;
    const found = edits.has(known) ? [": there is a second file of this name."] : faultsOf(known, file.text);
    faults.push(...found.map((fault) => `${TEAM_FOLDER}/${shortened(path)}${fault}`));
    if (found.length === 0) edits.set(known, withoutComments(file.text));
  }
  if (faults.length === 0) return edits;

  const fix = "Correct it on the default branch, or delete the file to use the built-in text.";
  throw new Problem("settings", firstOf(faults, MAX_LISTED).join("\n"), fix);
}

/** A file in the wrong place counts, or it would be passed over without a word. */
function isMeantAsTemplate(path: string): boolean {
  const [first = "", ...rest] = path.split("/");
  if (rest.length === 0) return FOLDERS.some((folder) => TEMPLATES.has(`${folder}/${first}`));
  return nearest(first, FOLDERS) !== undefined && !rest.at(-1)?.startsWith(".");
}

function faultsOf(path: string, saved: string): string[] {
  const template = TEMPLATES.get(path);
  if (!template) {
    const paths = [...TEMPLATES.keys()];
    const meant = paths.find((known) => known.endsWith(`/${path.split("/").at(-1)}`)) ?? nearest(path, paths);
    return [
      ` is no prompt or template. ${meant ? `Did you mean ${meant}?` : "dg templates writes all that there are."}`,
    ];
  }
  if (saved.length > MAX_CHARS) return [` is ${saved.length} characters long, and the limit is ${MAX_CHARS}.`];
  if (saved.includes("\0")) return [" is not saved as UTF-8."];
  const text = withoutComments(saved);
  if (!text.trim()) return [" is empty."];
  return [...variableFaults(text, template), ...(template.variables.length > 0 ? placementFaults(text) : [])];
}

/** Their line breaks stay, so that a fault's line is the one in the file. */
function withoutComments(text: string): string {
  return text.replace(/<!--.*?-->/gs, (comment) => comment.replace(/[^\n]/g, ""));
}
