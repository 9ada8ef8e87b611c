import { isUtf8 } from "node:buffer";
import { lstat, mkdir, unlink, writeFile } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../tool.ts";
import { locate, MOST_BYTES, onPath, Path, type Place, readText } from "./files.ts";

const BOM = "\uFEFF";

/** `refuse` gets the real path from the root, and gives the reason why it may not be changed. */
export function editTools(root: string, refuse: (path: string) => string | null): Tool[] {
  function permitted(place: Place): Place {
    const reason = place.path ? (protection(place.path) ?? refuse(place.path)) : "It is the repository's root.";
    if (reason !== null) throw new ToolError(`${place.path || "."} may not be changed. ${reason}`);
    return place;
  }

  return [
    defineTool({
      name: "write_file",
      description: "Create a file and its folders, or replace a whole file. To change part of one, use edit_file.",
      input: z.object({ path: Path, content: z.string() }),
      run: onPath(async ({ path, content }) => {
        const place = permitted(await locate(root, path));
        const existing = await lstat(place.absolute).catch(() => null);
        if (existing && !existing.isFile()) throw new ToolError(`${place.path} is not a regular file.`);
        const before = await readText(place).then(String, () => "");
        await mkdir(dirname(place.absolute), { recursive: true });
        await save(place, inStyleOf(before, content));
        return `${existing ? "Replaced" : "Created"} ${place.path}.`;
      }),
    }),
    defineTool({
      name: "edit_file",
      description: "Replace text in a file. old_text must match exactly one place, indentation included.",
      input: z.object({ path: Path, old_text: z.string().min(1), new_text: z.string() }),
      run: onPath(async ({ path, old_text, new_text }) => {
        const place = permitted(await locate(root, path));
        const bytes = await readText(place);
        if (!isUtf8(bytes)) throw new ToolError(`${place.path} is not UTF-8, so an edit would damage it.`);
        await save(place, replaceOnce(bytes.toString(), old_text, new_text));
        return `Edited ${place.path}.`;
      }),
    }),
    defineTool({
      name: "delete_file",
      description: "Delete one file.",
      input: z.object({ path: Path }),
      run: onPath(async ({ path }) => {
        // Only the folder is resolved, so that a symlink goes and its target stays.
        const folder = await locate(root, dirname(path));
        const name = basename(path);
        if (name === "." || name === "..") throw new ToolError(`${path} is a folder. Delete its files one by one.`);
        const place = permitted({ absolute: join(folder.absolute, name), path: join(folder.path, name) });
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

async function save(place: Place, content: string): Promise<void> {
  if (Buffer.byteLength(content) > MOST_BYTES) throw new ToolError(`A file may hold at most ${MOST_BYTES} bytes.`);
  await writeFile(place.absolute, content);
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
function replaceOnce(file: string, oldText: string, newText: string): string {
  const plain = file.replaceAll("\r\n", "\n");
  const wanted = oldText.replaceAll("\r\n", "\n");
  const at = plain.indexOf(wanted);
  if (at < 0) throw new ToolError("old_text is not in the file. Read it again and copy the text without line numbers.");
  if (plain.includes(wanted, at + 1)) throw new ToolError("old_text matches more than one place. Add nearby lines.");
  const start = advance(file, 0, at);
  const end = advance(file, start, wanted.length);
  return file.slice(0, start) + withLineEndsOf(file, newText) + file.slice(end);
}

/** The index `count` characters on, where CRLF counts as one. */
function advance(file: string, from: number, count: number): number {
  let index = from;
  for (let step = 0; step < count; step++) index += file.startsWith("\r\n", index) ? 2 : 1;
  return index;
}
