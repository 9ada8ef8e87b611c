import { isUtf8 } from "node:buffer";
import { lstat, mkdir, unlink, writeFile } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { z } from "zod";
import { syntaxErrors } from "../../syntax/parse.ts";
import { count } from "../../text/wording.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";
import { excerpt, linesOf, locate, MOST_BYTES, onPath, Path, type Place, readText } from "./files.ts";
import { defineRepeatable } from "./several.ts";

const BOM = "\uFEFF";

const AROUND = { lines: 2, lineCharacters: 160 };
const SHOWN_ERRORS = 3;

/** Gets the real path from the root and the model's reason, if it gave one. Says why the file may not be changed. */
export type Refuse = (path: string, why?: string) => string | null | Promise<string | null>;

const Why = z.string().trim().max(1000).optional();

export function editTools(root: string, refuse: Refuse): Tool[] {
  async function permitted(place: Place, why?: string): Promise<Place> {
    const { path } = place;
    const reason = path ? (protection(path) ?? (await refuse(path, why))) : "It is the repository's root.";
    if (reason !== null) throw new ToolError(`${path || "."} may not be changed. ${reason}`);
    return place;
  }

  /** The files of the call under way. One edit may break what the next mends, so they are parsed at its end. */
  const written = new Map<string, { before: string; after: string }>();
  async function save({ absolute, path }: Place, before: string, after: string): Promise<void> {
    if (Buffer.byteLength(after) > MOST_BYTES) throw new ToolError(`A file may hold at most ${MOST_BYTES} bytes.`);
    await writeFile(absolute, after);
    written.set(path, { before: written.get(path)?.before ?? before, after });
  }
  async function newErrors(): Promise<string> {
    const files = [...written];
    written.clear();
    return (await Promise.all(files.map(([path, { before, after }]) => errorsAdded(path, before, after)))).join("");
  }
  const parsing = (tool: Tool): Tool => ({
    ...tool,
    run: (input) =>
      tool.run(input).then(
        async (output) => `${output}${await newErrors()}`,
        async (error) => {
          if (error instanceof ToolError) error.message += await newErrors();
          throw error;
        },
      ),
  });

  return [
    parsing(
      defineTool({
        name: "write_file",
        description: "Create or replace a whole file.",
        input: z.object({ path: Path, content: z.string(), why: Why }),
        run: onPath(async ({ path, content, why }) => {
          const place = await permitted(await locate(root, path), why);
          const existing = await lstat(place.absolute).catch(() => null);
          if (existing && !existing.isFile()) throw new ToolError(`${place.path} is not a regular file.`);
          const before = await readText(place).then(String, () => "");
          await mkdir(dirname(place.absolute), { recursive: true });
          await save(place, before, inStyleOf(before, content));
          return `${existing ? "Replaced" : "Created"} ${place.path}.`;
        }),
      }),
    ),
    parsing(
      defineRepeatable({
        name: "edit_file",
        description: "Replace old_text, which must match exactly once. `why` is only for a file outside your task.",
        input: z.object({ path: Path, old_text: z.string().min(1), new_text: z.string(), why: Why }),
        run: onPath(async ({ path, old_text, new_text, why }) => {
          const place = await permitted(await locate(root, path), why);
          const bytes = await readText(place);
          if (!isUtf8(bytes)) throw new ToolError(`${place.path} is not UTF-8, so an edit would damage it.`);
          const { text, line } = replaceOnce(bytes.toString(), old_text, new_text);
          await save(place, bytes.toString(), text);
          return `Edited ${place.path}.\n${surroundings(text, line, line + new_text.trimEnd().split("\n").length - 1)}`.trimEnd();
        }),
      }),
    ),
    defineTool({
      name: "delete_file",
      description: "Delete one file.",
      input: z.object({ path: Path, why: Why }),
      run: onPath(async ({ path, why }) => {
        // Only the folder is resolved, so that a symlink goes and its target stays.
        const folder = await locate(root, dirname(path));
        const name = basename(path);
        if (name === "." || name === "..") throw new ToolError(`${path} is a folder. Delete its files one by one.`);
        const place = await permitted({ absolute: join(folder.absolute, name), path: join(folder.path, name) }, why);
        const stats = await lstat(place.absolute);
        if (!stats.isFile() && !stats.isSymbolicLink()) throw new ToolError(`${place.path} is not a regular file.`);
        await unlink(place.absolute);
        return `Deleted ${place.path}.`;
      }),
    }),
  ];
}

function protection(path: string): string | null {
  // Some file systems ignore case and invisible characters in names.
  const plain = path.replace(/\p{Cf}/gu, "").toLowerCase();
  const parts = plain.split(sep);
  if (parts.includes(".git")) return "Nothing under .git may be written.";
  return parts[0] === ".github" ? "Nothing under .github may be written." : null;
}

/** The lines around a new text, with only the first and the last of its own, which the model has just written. */
function surroundings(text: string, first: number, last: number): string {
  const lines = linesOf(Buffer.from(text));
  const rows = (from: number, to: number): string[] =>
    lines
      .slice(Math.max(from, 1) - 1, to)
      .map((line, index) => `${Math.max(from, 1) + index}\t${excerpt(line, 0, AROUND.lineCharacters)}`);
  const [from, to] = [first - AROUND.lines, last + AROUND.lines];
  const hidden = last - first - 1;
  return (hidden > 1 ? [...rows(from, first), `[${count(hidden, "line")}]`, ...rows(last, to)] : rows(from, to)).join(
    "\n",
  );
}

/** A grammar may not know the newest syntax, so what it disliked before is not held against the edit. */
async function errorsAdded(path: string, before: string, after: string): Promise<string> {
  const errors = await syntaxErrors(path, after);
  const old = errors.length > 0 ? await syntaxErrors(path, before) : [];
  return errors
    .filter(({ text }) => !old.some((error) => error.text === text))
    .slice(0, SHOWN_ERRORS)
    .map(({ line, text }) => `\nLikely syntax error at ${path}:${line}: ${excerpt(text, 0, AROUND.lineCharacters)}`)
    .join("");
}

/** The model never sees a file's CRLF or BOM, so it cannot be asked to keep them. */
function inStyleOf(file: string, text: string): string {
  return (file.startsWith(BOM) && !text.startsWith(BOM) ? BOM : "") + withLineEndsOf(file, text);
}

function withLineEndsOf(file: string, text: string): string {
  const crlf = file.split("\r\n").length - 1;
  const all = file.split("\n").length - 1;
  return crlf * 2 > all ? text.replace(/\r?\n/g, "\r\n") : text;
}

/** Matches whatever the line ends are, and leaves every byte outside the match as it was. */
function replaceOnce(file: string, oldText: string, newText: string): { text: string; line: number } {
  const plain = file.replaceAll("\r\n", "\n");
  const wanted = oldText.replaceAll("\r\n", "\n");
  const at = plain.indexOf(wanted);
  if (at < 0) throw new ToolError("old_text is not in the file. Read it again and copy the text without line numbers.");
  if (plain.includes(wanted, at + 1)) throw new ToolError("old_text matches more than one place. Add nearby lines.");
  const start = advance(file, 0, at);
  const end = advance(file, start, wanted.length);
  const text = file.slice(0, start) + withLineEndsOf(file, newText) + file.slice(end);
  return { text, line: plain.slice(0, at).split("\n").length };
}

/** The index `count` characters on, where CRLF counts as one. */
function advance(file: string, from: number, count: number): number {
  let index = from;
  for (let step = 0; step < count; step++) index += file.startsWith("\r\n", index) ? 2 : 1;
  return index;
}
