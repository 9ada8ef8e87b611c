import { createHash } from "node:crypto";
import { Problem } from "../domain/errors/problem.ts";
import { groupedBy } from "../domain/lists.ts";
import { at } from "../domain/outputs/plan.ts";
import { CONFLICT, concernOf, documentsOf, indexLinks } from "./documents.ts";
import { FORMATS, IN_DOCS } from "./formats/index.ts";
import { looksLikeKiro } from "./formats/kiro.ts";
import { looksLikeOpenSpec } from "./formats/openspec.ts";
import { readIds } from "./ids.ts";
import { ARCHIVED, markdownIn, pathKey } from "./layouts.ts";
import { liveText } from "./live.ts";
import { type Block, blocksOf, narrow } from "./markdown.ts";
import type { Reading, Spec, SpecPart, SpecRef, SpecRequirement, Tree } from "./spec.ts";

export { locateQuote } from "./quote.ts";

type Format = SpecRef["format"];

export const MAX_BYTES = 5 * 1024 * 1024;
const MAX_REQUIREMENTS = 2000;
const NARROW_IT =
  "Name one part of it, such as one document or one capability, or split it into smaller specs and name one.";

export async function readSpec(ref: SpecRef, tree: Tree): Promise<Spec> {
  const files = markdownIn(tree.paths);
  const documents = documentsOf(ref, files);
  const known = new Set(documents.map(({ file }) => file));
  const byKey = new Map(ref.format === "design-interrogator" ? files.map((file) => [pathKey(file), file]) : []);
  const parts: SpecPart[] = [];
  const readings: Reading[] = [];
  const notes: string[] = [];
  let { format } = ref;
  let size = 0;

  // Everything is measured before anything is parsed, so that a refusal is quick.
  const sources = new Map<string, string>();
  async function load(file: string): Promise<void> {
    const bytes = await tree.read(file);
    size += bytes?.length ?? 0;
    if (size > MAX_BYTES) throw new Problem("usage", `The spec ${ref.path} is larger than 5 MB.`, NARROW_IT);
    if (bytes) sources.set(file, new TextDecoder().decode(bytes));
    else notes.push(`${file} could not be read.`);
  }
  for (const { file } of documents) await load(file);
  if (sources.size === 0)
    throw new Problem("usage", `There is no spec to read at ${ref.path}.`, "Name a Markdown file or a spec's folder.");

  for (const { file, concern, defines } of documents) {
    const source = sources.get(file);
    if (source === undefined) continue;
    const live = liveText(source, file);
    const part = { file, concern, text: live.text };
    parts.push(part);
    notes.push(...live.notes, ...fileNotes(file, source));
    if (defines) {
      const blocks = blocksOf(live.text);
      if (format === "markdown") format = formatOf(source, blocks);
      else if (file === ref.path && IN_DOCS.test(file)) format = formatInDocs(source, blocks);
      readings.push(FORMATS[format].read?.(blocks, file) ?? readIds(blocks, file, format));
    }
    if (ref.format !== "design-interrogator" || !/index\.md$/i.test(file)) continue;
    for (const link of indexLinks(part, byKey)) {
      if (!link.file) notes.push(`${file} links to ${link.target}, which does not exist. The rest was read.`);
      else if (!known.has(link.file) && /_documentation\/[^/]+$/i.test(file)) {
        // The root index may name further documents. They join the list that this loop is reading.
        known.add(link.file);
        documents.push({ file: link.file, concern: concernOf(link.target), defines: false });
        await load(link.file);
      }
    }
  }

  const hasIds = readings.some((reading) => reading.requirements.length > 0);
  const requirements = (hasIds ? readings : []).flatMap((reading) =>
    [...reading.requirements, ...reading.unnumbered].sort((a, b) => a.line - b.line),
  );
  if (requirements.length > MAX_REQUIREMENTS) {
    const count = requirements.length.toLocaleString("en-US");
    throw new Problem("usage", `The spec ${ref.path} has ${count} requirements, and the limit is 2,000.`, NARROW_IT);
  }
  const repeated = repeatedIds(requirements);
  for (const [id, places] of repeated) notes.push(`Duplicate id: ${id} is defined at ${places.join(" and ")}.`);
  if (ARCHIVED.test(ref.path)) notes.push(`${ref.path} is archived. A run uses it only if it is named.`);
  const warnings = [...readings.flatMap((reading) => reading.notes), ...notes];
  const reason = parts.some(({ text }) => text.trim()) ? FORMATS[format].lookedFor : "it has no live text";
  const noIds = requirements.length === 0 ? [`No requirement ids found in ${ref.path}: ${reason}.`] : [];
  const found = { format, hash: hashOf(parts), requirements, parts, duplicates: [...repeated.keys()] };
  return { ...ref, ...found, warnings, notes: [...warnings, ...noIds] };
}

function fileNotes(file: string, source: string): string[] {
  return [
    CONFLICT.test(file) ? `${file} is marked as in conflict. It was read, but may contradict the rest.` : "",
    /[\0\ufffd]/.test(source) ? `${file} has characters that could not be read. Save it as UTF-8.` : "",
  ].filter(Boolean);
}

/** The format of a file that lies outside its tool's folder. */
function formatOf(source: string, blocks: Block[]): Format {
  if (looksLikeOpenSpec(blocks)) return "openspec";
  if (looksLikeKiro(blocks)) return "kiro";
  const head = narrow(source.slice(0, 4000));
  if (/^(?:stepsCompleted|workflowType):/im.test(head)) return "bmad";
  if (/^# Feature Specification|^\*\*Feature Branch/im.test(head)) return "spec-kit";
  const has = (kind: Block["kind"], pattern: RegExp): boolean =>
    blocks.some((block) => block.kind === kind && pattern.test(narrow(block.text)));
  return has("heading", /^FR-\d{3}(?![\d.])/i) && has("text", /^(?:\[.\] )?AC-1\b/i) ? "boss" : "markdown";
}

/** That is BMAD's place for a PRD, but anyone may keep one there. */
function formatInDocs(source: string, blocks: Block[]): Format {
  const format = formatOf(source, blocks);
  return format === "markdown" && readIds(blocks, "", "bmad").requirements.length > 0 ? "bmad" : format;
}

function repeatedIds(requirements: SpecRequirement[]): Map<string, string[]> {
  const repeated = [...groupedBy(requirements, ({ id }) => id)].filter(([, { length }]) => length > 1);
  return new Map(repeated.map(([id, same]) => [id, same.map(at)]));
}

/** Blank lines are left out, so that more or less hidden text changes nothing. Nor does ticking off a task. */
function hashOf(parts: SpecPart[]): string {
  const texts = parts.map(({ text }) =>
    narrow(text)
      .replace(/\p{Quotation_Mark}/gu, "'")
      .replace(/\p{Pd}+/gu, "-")
      .replace(/^([ \t]*[-*+] )\[x\]/gim, "$1[ ]")
      .split("\n")
      .filter(Boolean),
  );
  return createHash("sha256")
    .update(JSON.stringify(texts.filter(({ length }) => length > 0)))
    .digest("hex");
}
