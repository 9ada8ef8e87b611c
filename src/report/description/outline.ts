// A pull request template as sections. Authors mark them with headings, bold lines or a label and a colon.

export interface Section {
  /** As typed. Empty for what comes before the first. */
  heading: string;
  /** From 1 to 6 for a real heading, and 7 for a label. */
  level: number;
  /** Its paragraphs, lists, tables and code blocks. */
  blocks: string[];
}

export const FENCE = /^ {0,3}(`{3,}|~{3,})/;
const FRONT_MATTER = /^---\n(?:[\w-]+:.*\n|\s*\n)+---(\n|$)/;
const CODE_OR_COMMENT =
  /^ {0,3}(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|`[^`\n]+`|^[ \t]*<!--(?:(?!-->)[\s\S])*-->[ \t]*\n|<!--[\s\S]*?(?:-->|(?![\s\S]))/gm;
/** One word in a comment is a mark that some tool looks for. */
const TOOLS_MARK = /^\s*<!--\s*(?!dev-genius)\w+([:_-]\w+)+\s*-->\s*$/;
const BOLD = /^([*-] +)?(\*\*|__)[^*_]+\2:? *([*_]?\(.*\)[*_]?:?)? *$/;
const LABEL = /^\p{L}[\p{L} /']{2,45}: *$/u;

export function outlineOf(template: string): Section[] {
  const lines = withoutComments(template.replace(FRONT_MATTER, "")).split("\n");
  let section: Section = { heading: "", level: 0, blocks: [] };
  const sections = [section];
  let block: string[] = [];
  let fence: string | undefined;
  const endBlock = (): void => {
    if (block.length > 0) section.blocks.push(block.join("\n"));
    block = [];
  };
  const begin = (heading: string, level: number): void => {
    endBlock();
    section = { heading, level, blocks: [] };
    sections.push(section);
  };
  for (const line of lines) {
    const marks = FENCE.exec(line)?.[1];
    const hashes = /^ {0,3}(#{1,6}) /.exec(line)?.[1];
    if (fence) {
      block.push(line);
      if (!marks?.startsWith(fence)) continue;
      fence = undefined;
      endBlock();
    } else if (marks) {
      endBlock();
      block.push(line);
      fence = marks;
    } else if (hashes) begin(line.trim(), hashes.length);
    else if (block.length === 1 && /^\p{L}/u.test(`${block[0]}`) && /^(={3,}|-{3,}) *$/.test(line))
      begin(`${block.pop()}\n${line}`, line.startsWith("=") ? 1 : 2);
    else if (BOLD.test(line) || (block.length === 0 && LABEL.test(line))) begin(line.trim(), 7);
    else if (line.trim()) block.push(line);
    else endBlock();
  }
  // Left open, it would swallow the report.
  if (fence) block.push(fence);
  endBlock();
  return sections;
}

function withoutComments(text: string): string {
  return text.replace(CODE_OR_COMMENT, (found) => (/^\s*<!--/.test(found) && !TOOLS_MARK.test(found) ? "" : found));
}
