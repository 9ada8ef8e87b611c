import { posix } from "node:path";
import type { InlineTests, Node, SourceFile } from "../../node.ts";
import { marksOf } from "../../shapes.ts";

const FOR_TESTS = /^#!?\[\s*(cfg\(\s*(all\(([^(),]*(\([^()]*\)\s*)?,)*\s*)?test\s*[,)]|(\w+::)?test\b)/;
/** The comment lines that end a text. A doc comment with no item after it does not compile. */
const COMMENTS_ABOVE = /(?<=^|\n)([ \t]*\/\/(?!!).*\r?\n)+[ \t]*$/;

export function isTestItem(node: Node): boolean {
  return (
    node.type !== "attribute_item" &&
    /_item$|^use_|^macro_|^extern_crate/.test(node.type) &&
    marksOf(node).some(({ text }) => FOR_TESTS.test(text))
  );
}

/** A file is for tests by its own word, or by that of a module above it. */
async function isWhole(path: string, read: (path: string) => Promise<SourceFile | null>): Promise<boolean> {
  const own = await read(path);
  if (!own) return false;
  if (own.root.parts.some(({ type, text }) => type === "inner_attribute_item" && FOR_TESTS.test(text))) return true;
  const { dir, base: name } = posix.parse(path.replace(/(\/mod)?\.rs$/, ""));
  for (const above of [`${dir}.rs`, ...["mod", "lib", "main"].map((stem) => posix.join(dir, `${stem}.rs`))]) {
    const parts = above === path ? [] : ((await read(above))?.root.parts ?? []);
    const declared = parts.find((part) => part.type === "mod_item" && part.get("name")?.text === name);
    const isRoot = /(^|\/)(lib|main)\.rs$/.test(above);
    if (declared) return isTestItem(declared) || (!isRoot && isWhole(above, read));
  }
  return false;
}

/** A test item, with its attributes and comments. */
interface Item {
  /** The inline modules around it. */
  modules: string[];
  name: string;
  start: number;
  end: number;
  text: string;
}

function modulesIn(body: Node): [name: string, body: Node][] {
  return body.parts.flatMap((part): [string, Node][] => {
    const inner = part.type === "mod_item" && !isTestItem(part) && part.get("body");
    return inner ? [[`${part.get("name")?.text}`, inner]] : [];
  });
}

function itemsIn(body: Node, modules: string[] = []): Item[] {
  const own = body.parts.filter(isTestItem).map((node): Item => {
    const first = marksOf(node)[0] ?? node;
    const gap = node.file.text.slice(body.children[body.children.indexOf(first) - 1]?.end ?? 0, first.start);
    const start = first.start - (COMMENTS_ABOVE.exec(gap)?.[0].trimStart().length ?? 0);
    const text = node.file.text.slice(start, node.end);
    return { modules, name: `${modules} ${node.type} ${node.get("name")?.text ?? text}`, start, end: node.end, text };
  });
  return [...own, ...modulesIn(body).flatMap(([name, inner]) => itemsIn(inner, [...modules, name]))];
}

function testsIn(file: SourceFile | null): string {
  const items = file ? itemsIn(file.root) : [];
  return items
    .map(({ modules, text }) => `${modules}\n${text}\n`)
    .sort()
    .join("");
}

const linesIn = (text: string): number => text.split("\n").length;

function withTests(file: SourceFile | null, donor: SourceFile | null, keepLines = false): string {
  const given = donor ? itemsIn(donor.root) : [];
  const splices = (file ? itemsIn(file.root) : []).map(({ name, start, end, text: old }) => {
    const at = given.findIndex((item) => item.name === name);
    const text = at < 0 ? "" : `${given.splice(at, 1)[0]?.text}`;
    return { start, end, text: text + "\n".repeat(keepLines ? Math.max(0, linesIn(old) - linesIn(text)) : 0) };
  });
  for (const { modules, text } of given) {
    let body = file?.root;
    let depth = 0;
    for (; body && depth < modules.length; depth++) {
      const inner = modulesIn(body).find(([name]) => name === modules[depth]);
      if (!inner) break;
      body = inner[1];
    }
    const wrapped = modules.slice(depth).reduceRight((inner, name) => `mod ${name} {\n${inner}\n}`, text);
    const end = body?.parent ? body.end - 1 : (file?.text.length ?? 0);
    splices.push({ start: end, end, text: `\n${wrapped}\n` });
  }
  return splices
    .sort((a, b) => a.start - b.start)
    .reduceRight((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), file?.text ?? "");
}

/** A test's attribute, or an example in a doc comment. */
const sign = /#\[[\w:]*test\b|#\[cfg\(test\)|\/\/[/!] ```/;

export const inlineTests: InlineTests = { sign, isWhole, testsIn, withTests };
