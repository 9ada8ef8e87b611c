import { createReadStream, existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { Problem } from "../domain/errors/problem.ts";
import { findSpecs, specAt } from "../spec/layouts.ts";
import { MAX_BYTES, readSpec } from "../spec/read.ts";
import type { Spec, Tree } from "../spec/spec.ts";
import { count, firstLine, some } from "../text/wording.ts";
import type { Terminal } from "./terminal.ts";

const SKIPPED = new Set([".git", "node_modules", ".venv"]);
const TOOL_FOLDER = /^(?:\.di|\.kiro|\.boss|_bmad-output|openspec)$/i;
const PLACES = ".di/phases, specs, .kiro/specs, openspec/changes, _bmad-output, docs/prd.md and .boss";

/** Prints the requirements at `typed`, or those of every spec below the current folder. */
export async function showSpec(typed: string | undefined, json: boolean, terminal: Terminal): Promise<void> {
  const target = await onDisk(resolve((typed ?? ".").replaceAll("\\", "/")));
  const { root, scope } = await surroundings(target);
  const tree = await diskTree(root, scope);
  const refs =
    typed === undefined && root === target ? findSpecs(tree.paths) : specAt(slashed(root, target), tree.paths);
  const specs: Spec[] = [];
  for (const ref of refs) specs.push(await readSpec(ref, tree));

  const notes = specs.length === 0 ? await whyNone(target, tree) : [];
  if (specs.length > 1)
    notes.push(`There are ${specs.length} specs, each with its own ids. Name one with: dg spec <path>`);
  if (!json) return terminal.print(...specs.flatMap(specLines), ...notes);
  const output = {
    requirements: specs.flatMap(({ requirements }) => requirements),
    specs: specs.map(({ format, path, name, hash, requirements, parts, duplicates }) => ({
      format,
      path,
      name,
      hash,
      ids: requirements.map(({ id }) => id),
      duplicates,
      files: parts.map(({ file }) => file),
    })),
    notes: [...notes, ...specs.flatMap((spec) => spec.notes)],
  };
  // The terminal rewrites what looks like a workflow command, which would change the data.
  process.stdout.write(`${JSON.stringify(output, null, 2)}\n`);
}

function specLines({ path, format, requirements, notes }: Spec): string[] {
  return [
    `${path} (${format}): ${count(requirements.length, "requirement")}`,
    ...requirements.map(({ id, text, file, line }) => {
      const title = firstLine(text);
      const place = file === path ? `line ${line}` : `${file.slice(path.length + 1)}:${line}`;
      return `  ${id}${id.endsWith(`/${title}`) ? "" : `  ${title}`}  (${place})`;
    }),
    ...notes.map((note) => `  Note: ${note}`),
    "",
  ];
}

async function whyNone(target: string, tree: Tree): Promise<string[]> {
  if ((await stat(target)).isFile())
    throw new Problem("usage", `${target} is not a Markdown file.`, "Name a .md file or a spec's folder.");
  const dormant = specAt("", tree.paths).map(({ path }) => path);
  return [
    `No spec found in ${target}. Specs are looked for in ${PLACES}. Name any Markdown file with: dg spec <file>`,
    ...(dormant.length > 0 ? [`Archived and other inactive specs are read only if named: ${some(dormant, 10)}.`] : []),
  ];
}

/** The path as the disk spells it. */
async function onDisk(path: string, wanted = path): Promise<string> {
  if (existsSync(path)) return path;
  const folder = await onDisk(dirname(path), wanted);
  const names = (await stat(folder)).isDirectory() ? await readdir(folder) : [];
  const name = names.find((name) => name.toLowerCase() === relative(dirname(path), path).toLowerCase());
  if (name) return join(folder, name);
  throw new Problem("usage", `${wanted} does not exist.`, "Name a repository, a spec's folder or a Markdown file.");
}

/** `root` is what paths are relative to, and `scope` is all that must be listed to understand the target. */
async function surroundings(target: string): Promise<{ root: string; scope: string }> {
  const isFile = (await stat(target)).isFile();
  const names = target.split(sep);
  // What lies above a repository says nothing about its specs.
  const top = names.findLastIndex((_, at) => existsSync(join(names.slice(0, at + 1).join(sep) || sep, ".git")));
  const folder = (at: number): string => names.slice(0, at).join(sep) || sep;
  const tool = names.findLastIndex((name, at) => at > top && TOOL_FOLDER.test(name));
  if (tool > 0 && names[tool]?.toLowerCase() !== "openspec") return { root: folder(tool), scope: folder(tool + 1) };
  const inOpenSpec = (at: number): boolean =>
    /^openspec$/i.test(`${names[at]}`) && /^(?:changes|specs)$/i.test(names[at + 1] ?? "specs");
  const openspec = names.findLastIndex((_, at) => at > top && inOpenSpec(at));
  if (openspec > 0) return { root: folder(openspec), scope: folder(openspec + 1) };
  const specs = names.findLastIndex((name, at) => at > top && name.toLowerCase() === "specs");
  if (specs > 0) {
    const isFeature = existsSync(join(folder(specs + 2), "spec.md"));
    if (isFeature || (!isFile && specs === names.length - 1)) return { root: folder(specs), scope: folder(specs + 2) };
  }
  const docs = names.findLastIndex((name, at) => at > top && name.toLowerCase() === "docs");
  if (!isFile && docs > 0 && /^(?:prd)?$/i.test(names.slice(docs + 1).join("/")))
    return { root: folder(docs), scope: folder(docs + 1) };
  if (!isFile) return { root: target, scope: target };
  const fromHere = relative(".", target);
  return {
    root: fromHere.startsWith("..") || isAbsolute(fromHere) ? dirname(dirname(target)) : resolve("."),
    scope: target,
  };
}

function slashed(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

async function diskTree(root: string, scope: string): Promise<Tree> {
  // A design folder's index may link to documents anywhere in the repository.
  const listed = /[/\\]\.di$/i.test(scope) ? root : scope;
  const files = (await stat(listed)).isFile() ? [listed] : await filesIn(listed);
  return {
    paths: files.map((file) => slashed(root, file)),
    // One byte past the limit is enough for a refusal.
    read: (path) => buffer(createReadStream(join(root, path), { end: MAX_BYTES })).catch(() => null),
  };
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter(({ name }) => !SKIPPED.has(name))
    .map((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)]));
  return (await Promise.all(found)).flat();
}
