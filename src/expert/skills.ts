import { posix } from "node:path";
import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../agent/tool.ts";
import { frontMatter } from "../conventions/front-matter.ts";
import { withoutInvisible } from "../text/invisible.ts";
import { readFiles } from "../workspace/git/blobs.ts";
import { type Entry, type Repository, SYMLINK_MODE } from "../workspace/git/repository.ts";
import type { Extras } from "./mcp/servers.ts";
import type { StepContext } from "./step.ts";

/** Of two skills with one name, the first found counts. */
const PLACES = [".agents/skills", ".claude/skills", ".github/skills"];
const MAX_SKILLS = 200;
/** About 500 tokens in every brief. */
const LIST_CHARS = 2_000;
const SHORTEST_LINE = 100;
const DESCRIPTION_CHARS = 1_024;
const FRONT_MATTER_CHARS = 8_000;
const PAGE_CHARS = 20_000;

interface Skill {
  name: string;
  folder: string;
  description: string;
}

/** The base's skills: a short list for the brief and a tool to load them, or nothing if there are none. */
export async function skillsFor({ repository, state, report }: StepContext): Promise<Extras> {
  const files = await repository.files(state.base.sha);
  const folders = [...(await skillFolders(repository, files))].slice(0, MAX_SKILLS);
  const skillFiles = new Set(folders.map(([, folder]) => `${folder}/SKILL.md`));
  const texts = await readFiles(repository, files, (path) => skillFiles.has(path));
  const skills = folders.flatMap(([name, folder]): Skill[] => {
    const { fields } = frontMatter(withoutInvisible(`${texts.get(`${folder}/SKILL.md`)}`.slice(0, FRONT_MATTER_CHARS)));
    const description = typeof fields.description === "string" ? oneLine(fields.description) : "";
    if (!description)
      report({ kind: "note", text: `${folder}/SKILL.md has no description, so no expert is told of it.` });
    const forPeopleOnly = /^true$/i.test(`${fields["disable-model-invocation"]}`);
    return description && !forPeopleOnly ? [{ name, folder, description }] : [];
  });
  if (skills.length === 0) return { tools: [], brief: [] };
  const read = (path: string): Promise<string | null> => repository.read(state.base.sha, path);
  return { tools: [skillTool(skills, [...files.keys()], read)], brief: [["skills", listOf(skills, LIST_CHARS)]] };
}

/** By name, which the format makes the folder's. Teams link one place to another, and git stores a link as its target's path. */
async function skillFolders(repository: Repository, files: ReadonlyMap<string, Entry>): Promise<Map<string, string>> {
  const paths = [...files.keys()];
  const isLink = (path: string): boolean =>
    files.get(path)?.mode === SYMLINK_MODE && (PLACES.includes(path) || PLACES.includes(posix.dirname(path)));
  const links = [...(await readFiles(repository, files, isLink))];
  const targets = new Map(links.map(([path, target]) => [path, posix.join(path, "..", target, ".")]));
  const folders = new Map<string, string>();
  for (const place of PLACES.map((path) => `${targets.get(path) ?? path}/`)) {
    for (const path of paths.filter((each) => each.startsWith(place))) {
      const [name = ""] = path.slice(place.length).split("/");
      const folder = targets.get(place + name) ?? place + name;
      if (!folders.has(name) && files.has(`${folder}/SKILL.md`)) folders.set(name, folder);
    }
  }
  return folders;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim().slice(0, DESCRIPTION_CHARS);
}

/** The skills share the room evenly. */
function listOf(skills: Skill[], room: number): string {
  const shown = skills.slice(0, room / SHORTEST_LINE);
  const width = Math.floor(room / shown.length) - 2;
  const lines = shown.map(({ name, description }) => `${name}: ${description}`);
  const more =
    skills.length > shown.length ? [`And ${skills.length - shown.length} more, which load_skill lists.`] : [];
  return [...lines.map((line) => (line.length > width ? `${line.slice(0, width)}…` : line)), ...more].join("\n");
}

function skillTool(skills: Skill[], paths: string[], read: (path: string) => Promise<string | null>): Tool {
  return defineTool({
    name: "load_skill",
    description:
      "Load a skill: this repository's instructions for one kind of work. Do so before work that a skill in the brief describes. With `path`, read one of its files. With no name, list the skills.",
    input: z.object({
      name: z.string().optional(),
      path: z.string().default("SKILL.md"),
      offset: z.number().int().min(0).default(0),
    }),
    async run({ name, path, offset }) {
      if (!name) return listOf(skills, PAGE_CHARS);
      const folder = skills.find((skill) => skill.name === name)?.folder;
      if (!folder) throw new ToolError(`There is no skill ${name}. Call with no name for the list.`);
      const own = paths.filter((each) => each.startsWith(`${folder}/`)).map((each) => each.slice(folder.length + 1));
      const file = own.find((each) => [each, `${folder}/${each}`].includes(posix.normalize(path)));
      const listing = `[Its files, in ${folder}/: ${own.slice(0, 50).join(", ")}]`;
      if (!file) throw new ToolError(`The skill has no file ${path}. ${listing}`);
      const text = `${await read(`${folder}/${file}`)}`;
      if (text.includes("\0")) throw new ToolError(`${file} is not text.`);
      const end = offset + PAGE_CHARS;
      return [
        withoutInvisible(text.slice(offset, end)),
        end < text.length && `[There is more. Call again with offset ${end}.]`,
        file === "SKILL.md" && own.length > 1 && listing,
      ]
        .filter(Boolean)
        .join("\n");
    },
  });
}
