import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { FORMATS } from "./formats/index.ts";
import { MARKDOWN, pathKey } from "./layouts.ts";
import { blocksOf } from "./markdown.ts";
import type { Concern, SpecPart, SpecRef } from "./spec.ts";

export interface Document {
  file: string;
  concern: Concern;
  /** Its ids are the spec's requirements. Other documents only cite them. */
  defines: boolean;
}

const CONCERNS: [Concern, RegExp][] = [
  ["decisions", /decision|conflict.log|research|\badrs?\b|tech-review/],
  ["validation", /valid|quickstart|checklist|\bqa\b|test.?(?:plan|design)/],
  ["ux", /\b(?:ux|ui|interaction)\b|\bint-spec|front-end-spec/],
  ["tasks", /\b(?:tasks|epics?|stories)\b/],
  ["architecture", /\barch\b|architecture|\b(?:plan|design|contracts?)\b|data-model/],
];
export const CONFLICT = /(?<=^|\/)\u26a0\ufe0f? ?CONFLICT-/i;

/** The outermost name that tells: a file in `ux-spec` is about UX, whatever it is called. */
export function concernOf(path: string): Concern {
  for (const name of path.toLowerCase().replaceAll("_", "-").split("/")) {
    const concern = CONCERNS.find(([, pattern]) => pattern.test(name))?.[0];
    if (concern) return concern;
  }
  return "requirements";
}

/** The Markdown files that make up a spec, those that define requirements first. */
export function documentsOf({ format, path }: SpecRef, files: string[]): Document[] {
  const own = files.filter((file) => file === path || file.startsWith(`${path}/`)).sort();
  const documents = own.map((file): Document => {
    if (format === "design-interrogator")
      return { file, concern: concernOf(file.replace(/^.*?_documentation\//i, "")), defines: false };
    const inner = file.slice(path.length + 1);
    const defines =
      format === "openspec"
        ? /openspec\/(?:changes\/(?:archive\/)?[^/]+\/)?specs\//i.test(file)
        : file === path || (FORMATS[format].defining?.test(inner) ?? false);
    return { file, concern: defines ? "requirements" : concernOf(inner), defines };
  });
  const beside = format === "bmad" && own.length > 0 ? besidePrd(path, files) : [];
  return [...documents, ...beside].sort((a, b) => Number(b.defines) - Number(a.defines));
}

/** BMAD keeps every planning document in one folder, with research and reports that are no part of the spec. */
function besidePrd(path: string, files: string[]): Document[] {
  const folder = `${posix.dirname(path)}/`;
  return files
    .filter(
      (file) =>
        file.startsWith(folder) &&
        /^(?:(?:[\w-]+-)?architecture|ux|front-end-spec|epics)/i.test(file.slice(folder.length)),
    )
    .sort()
    .map((file) => ({ file, concern: concernOf(file.slice(folder.length)), defines: false }));
}

/** Where the links of an index lead. `file` is missing for a link that dangles. */
export function indexLinks(index: SpecPart, files: Map<string, string>): { target: string; file?: string }[] {
  const links = blocksOf(index.text).flatMap(({ text }) => [
    ...text.matchAll(/\]\((?:<([^<>\n]{1,500})>|([^()\s]{1,500}))|^\[[^[\]]{1,200}\]: *(\S+)/gm),
  ]);
  const targets = links.map((link) => percentDecoded((link[1] ?? link[2] ?? `${link[3]}`).replace(/#.*/, "")));
  return [...new Set(targets)]
    .filter((target) => MARKDOWN.test(target) && !/^[a-z]+:/i.test(target))
    .map((target) => ({
      target,
      file:
        files.get(pathKey(`${posix.dirname(index.file)}/${target}`)) ??
        (/^[/.]?[^./]/.test(target) && target.includes("/") ? files.get(pathKey(target)) : undefined),
    }));
}
