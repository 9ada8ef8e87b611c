import { posix } from "node:path";
import { FORMATS } from "./formats/index.ts";
import { narrow } from "./markdown.ts";
import type { SpecRef } from "./spec.ts";

export const MARKDOWN = /\.(?:md|markdown|mdx)$/i;
export const ARCHIVED = /(?:^|\/)openspec\/changes\/archive\//i;

const LAYOUTS = Object.entries(FORMATS).flatMap(([format, { layouts }]) =>
  layouts.map((pattern) => [format as SpecRef["format"], pattern] as const),
);
/** By preference. */
const ORDER: SpecRef["format"][] = ["design-interrogator", "spec-kit", "kiro", "openspec", "bmad", "boss"];

/** Specs that are done with, describe the system as it is, or belong to something else. They count only if named. */
const DORMANT =
  /(?:^|\/)(?:openspec\/specs|_?archived?|node_modules|vendor|(?:__)?fixtures(?:__)?|testdata|templates|examples)\//i;

function layoutOf(file: string): SpecRef | null {
  for (const [format, pattern] of LAYOUTS) {
    const end = pattern.exec(file)?.indices?.[1]?.[1];
    if (end === undefined) continue;
    const path = file.slice(0, end);
    return { format, path, name: format === "design-interrogator" ? format : nameOf(path) };
  }
  return null;
}

function nameOf(path: string): string {
  return posix.basename(path).replace(MARKDOWN, "");
}

function allSpecs(files: string[]): SpecRef[] {
  const specs = new Map<string, SpecRef>();
  for (const spec of files.map(layoutOf)) if (spec) specs.set(spec.path, spec);
  return [...specs.values()].sort(
    (a, b) => ORDER.indexOf(a.format) - ORDER.indexOf(b.format) || (a.path < b.path ? -1 : 1),
  );
}

function active(specs: SpecRef[]): SpecRef[] {
  const paths = new Set(specs.map(({ path }) => path.toLowerCase()));
  // A design folder that was carried over to the current layout keeps its old phase, and a PRD's shards repeat it.
  const isReplaced = (path: string): boolean =>
    paths.has(`${path.toLowerCase()}.md`) ||
    (path.endsWith("03_documentation") && paths.has(path.toLowerCase().replace(/03(_\w+)$/, "07$1")));
  return specs.filter(({ path }) => !DORMANT.test(path) && !isReplaced(path));
}

export function markdownIn(paths: Iterable<string>): string[] {
  return [...paths].filter((path) => MARKDOWN.test(path));
}

/** The specs that a run may choose from when none is named, design-interrogator first. */
export function findSpecs(paths: Iterable<string>): SpecRef[] {
  return active(allSpecs(markdownIn(paths)));
}

/** A path as people type it, in the form by which paths are compared. */
export function pathKey(path: string): string {
  return narrow(cleanPath(path)).normalize("NFC").toLowerCase();
}

function cleanPath(path: string): string {
  return posix.normalize(`/${narrow(path).trim().replaceAll("\\", "/")}/`).slice(1, -1);
}

/** A path, then each folder above it. */
function upwards(path: string): string[] {
  const names = path.split("/");
  return names.map((_, up) => names.slice(0, names.length - up).join("/"));
}

/** What a named file or folder means. Empty if it is neither Markdown nor holds any spec. */
export function specAt(path: string, paths: Iterable<string>): SpecRef[] {
  return specLookup(paths)(path);
}

/** `specAt` for many paths of one tree. */
export function specLookup(paths: Iterable<string>): (path: string) => SpecRef[] {
  const files = markdownIn(paths);
  const specs = allSpecs(files);
  const byPath = new Map(specs.map((spec) => [spec.path, spec]));
  const exact = new Set(files.flatMap(upwards));
  const spellings = new Map([...exact].map((path) => [pathKey(path), path]));
  const below = new Map<string, SpecRef[]>([["", specs]]);
  for (const spec of specs) {
    for (const folder of upwards(spec.path).slice(1)) below.get(folder)?.push(spec) ?? below.set(folder, [spec]);
  }

  return (typed) => {
    const key = pathKey(typed);
    const path = exact.has(cleanPath(typed)) ? cleanPath(typed) : key && spellings.get(key);
    if (path === undefined) return [];
    const owner = upwards(path)
      .map((folder) => byPath.get(folder))
      .find(Boolean);
    const held = below.get(path);
    if (owner && (owner.path === path || !held)) return [partOf(owner, path)];
    if (held) return active(held).length > 0 ? active(held) : held;
    return MARKDOWN.test(path) ? [{ format: "markdown", path, name: nameOf(path) }] : [];
  };
}

/** Naming one document of a design folder, or one capability of a change, narrows the spec to it. */
function partOf(spec: SpecRef, path: string): SpecRef {
  const inner = path.slice(spec.path.length + 1);
  if (spec.format === "design-interrogator" && inner && !/^(?:00-)?index\.md$/i.test(inner)) {
    const part = /index\.md$/i.test(inner) ? posix.dirname(path) : path;
    return { ...spec, path: part, name: nameOf(part) };
  }
  if (spec.format === "openspec" && /^specs\/./i.test(inner))
    return { ...spec, path: path.replace(/\/spec\.md$/i, "") };
  return spec;
}
