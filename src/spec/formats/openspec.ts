import { posix } from "node:path";
import { type Block, narrow, partsOf, plain, textFrom } from "../markdown.ts";
import type { Reading } from "../spec.ts";
import { unnumberedIn } from "../unnumbered.ts";

const REQUIREMENT = /^(?:requirement|需求|要求|要件)(?: ?: ?| (?!\d))(?=\S)/i;
const DELTA = /^(ADDED|MODIFIED|REMOVED|RENAMED) Requirements?\b/i;

function titleOf(block: Block): string {
  return block.kind === "heading" ? plain(narrow(block.text)) : "";
}

export function looksLikeOpenSpec(blocks: Block[]): boolean {
  const titles = blocks.map(titleOf);
  return (
    titles.some((title) => REQUIREMENT.test(title)) &&
    titles.some((title) => DELTA.test(title) || /^scenario ?:/i.test(title))
  );
}

/** The folders between `specs` and the file, since capabilities may nest. */
function capabilityOf(file: string): string {
  const nested = /(?:^|\/)openspec\/(?:changes\/(?:archive\/)?[^/]+\/)?specs\/(.+)\/spec\.md$/i.exec(file)?.[1];
  const { dir, name } = posix.parse(file);
  return nested ?? ((name.toLowerCase() === "spec" && posix.basename(dir)) || name);
}

/** Each requirement heading is `capability/name`. REMOVED sections are already blank. */
export function readOpenSpec(blocks: Block[], file: string): Reading {
  const found: { name: string; index: number; line: number }[] = [];
  let renamed = false;
  for (const [index, block] of blocks.entries()) {
    const title = titleOf(block);
    const label = REQUIREMENT.exec(title)?.[0];
    if (label && (block.level === 3 || label.includes(":"))) {
      if (!renamed) found.push({ name: plain(block.text).slice(label.length), index, line: block.line });
    } else if (title && block.level <= 2) renamed = /^renamed/i.test(title);
  }
  const capability = capabilityOf(file);
  const requirements = found.map(({ name, index, line }, at) => ({
    id: `${capability}/${name}`,
    text: textFrom(name, blocks, index, found[at + 1]?.index),
    file,
    line,
  }));
  const openers = new Set(found.flatMap(({ index }) => blocks[index] ?? []));
  const parts = found.flatMap(({ index }, at) => partsOf(blocks, index, found[at + 1]?.index));
  const taken = { ids: new Set<string>(), openers, blocks: new Set([...openers, ...parts]) };
  return { requirements, unnumbered: unnumberedIn(blocks, taken, file), notes: [] };
}
