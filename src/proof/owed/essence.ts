import { canonical } from "../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { parse } from "../../syntax/parse.ts";
import { lookUp } from "../../syntax/scope.ts";
import { chain, holesOf, is, parametersOf, piecesOf } from "../../syntax/shapes.ts";
import { likeness } from "../expectations/renames.ts";

// What of a source file can alter behaviour.

function isVersion(node: Node): boolean {
  const isLiteral = is.string(node) || is.number(node) || node.type === "tuple";
  const holder = isLiteral ? node.above(({ type }) => type !== "expression_list") : undefined;
  const name = holder?.parts[0]?.text ?? "";
  if (is.number(node)) return /^(major|minor|patch|tiny)$/i.test(name) && /version_*\.\w+$/i.test(node.file.path);
  // A tuple of another name, such as `MIN_VERSION`, is more likely to decide something.
  if (node.type === "tuple")
    return /^_*version(_info|_tuple)?_*$/i.test(name) && node.parts.every((part) => is.number(part) || is.string(part));
  return /version_*$/i.test(name) && /^["'`]v?\d+\.\d+[\w.+-]*["'`]$/.test(node.text);
}

const REPORTS = /(Error|Errorf|Exception|Warning|errors\.New|panic|\bwarn(ing)?)$|^log(ger|ging)?\./;
const CREDIT = /^__(authors?|credits|licen[cs]e|copyright|(author_)?email|maintainers?|contact|url)__ *=/;
const isCredit = (node: Node): boolean =>
  node.parent === node.file.root && CREDIT.test(node.text) && !node.some(is.call);

/** A statement outside any function that only gives the project's own version, or a module that has no more. */
function statesVersion(node: Node): boolean {
  if (node.parent === node.file.root && /^module \w+\s+VERSION = \S+\s+end$/.test(node.text))
    return node.some(isVersion);
  const isStatement = node.parent === node.file.root || is.block(node.parent) || is.class(node.parent?.parent);
  if (!isStatement || !/^((export|pub|const|var|let) )*_*version_*\b[^=\n]*=\s*\S+$/i.test(node.text)) return false;
  return !node.above(is.function) && node.some(isVersion);
}

/** A sentence that is thrown, or given to a function that reports. */
function isComplaint(node: Node): boolean {
  if (!is.string(node) || !/[a-z] \S+ \S/.test(node.text)) return false;
  const call = node.above((up) => is.call(up) || up.type === "new_expression" || is.throw(up) || is.block(up));
  return is.throw(call) || (!is.block(call) && REPORTS.test(chain(call?.parts[0]).join(".")));
}

/** Two texts whose long words differ by a letter or two here and there, and in nothing else. */
function isRespelt(was: string, now: string): boolean {
  const [some = [], others = []] = [was, now].map((text) => text.split(/(?<![\w$%{.])([A-Za-z]{4,})(?![\w}])/));
  const isNear = (word: string, other = ""): boolean =>
    word[0] === other[0] && Math.abs(word.length - other.length) < 2 && likeness([...word], [...other]) >= 0.8;
  return (
    some.length === others.length &&
    some.every((word, at) => word === others[at] || (at % 2 && isNear(word, others[at])))
  );
}

const isIdle = (node: Node): boolean => is.inert(node) || is.typing(node) || is.docstring(node);
const bindingsOf = (node: Node) => node.file.language.importsOf?.(node) ?? [];

/** An import at the top of a file that binds names, or a group of such. Its place among the others says nothing. */
function isImport(node: Node): boolean {
  if (node.parent !== node.file.root) return false;
  return node.type.startsWith("import") && node.some((one) => bindingsOf(one).length > 0);
}

interface Imports {
  /** Those that the code uses as it runs, or that it offers to others. */
  used: string[];
  /** Those that nothing in the file mentions. */
  idle: string[];
}

function importsIn({ root, path, text }: SourceFile): Imports {
  const isClosed = (node: Node): boolean => isIdle(node) || isImport(node);
  const names = new Set(root.find((node) => /identifier/.test(node.type), isClosed).map((node) => node.text));
  const statements = root.parts.filter((node) => isImport(node) && !is.inert(node));
  const rest = root.parts.filter((node) => !isImport(node));
  const words = new Set(rest.flatMap(({ start, end }) => text.slice(start, end).match(/[\w$]+/g) ?? []));
  const imports: Imports = { used: [], idle: [] };
  for (const node of statements.flatMap((one) => one.find(() => true)))
    for (const [site, name, keys] of bindingsOf(node)) {
      if (site.above(is.inert)) continue;
      const key = [node.get("module_name")?.text, site.parent?.type === "namespace_import", site.text, keys].join(" ");
      if (names.has(name) || !/^[a-z$]|^_./i.test(name) || path.endsWith("__init__.py")) imports.used.push(key);
      else if (!words.has(name)) imports.idle.push(key);
    }
  return imports;
}

/** The variables of a function and of those in it, numbered in the order of their declarations. */
function localsOf(fn: Node): string[] {
  const { self, hasNoNamedArguments } = fn.file.language;
  const isOwn = (site: Node): boolean => {
    const [binding] = lookUp(site);
    if (binding?.site !== site || binding.kind === "import" || binding.value?.get("name") === site) return false;
    if (binding.kind === "parameter") return hasNoNamedArguments === true;
    // Elsewhere an assignment may be to a variable of the file.
    return binding.kind === "each" || self !== undefined || is.declarator(site.above((up) => !is.pattern(up)));
  };
  const named = hasNoNamedArguments ? [] : fn.find(is.function).flatMap(parametersOf);
  const shared = fn.find(({ type }) => type === "global_statement");
  const kept = new Set([...named, ...shared].flatMap((node) => node.find(is.name)).map(({ text }) => text));
  return [...new Set(fn.find((node) => is.name(node) && isOwn(node)).map(({ text }) => text))].filter(
    (name) => !kept.has(name),
  );
}

/** The texts of its errors go to `complaints`. */
function textOf({ root }: SourceFile, complaints: string[]): string {
  const locals = new Map<Node, string[]>();
  const renamed = (node: Node): string | undefined => {
    const { parent } = node;
    const isLabel =
      (is.member(parent) && parent?.parts[0] !== node) ||
      parent?.field === "key" ||
      is.call(parent?.get("name") === node ? parent : null);
    let outer: Node | undefined;
    for (let fn = node.above(is.function); fn; fn = fn.above(is.function)) outer = fn;
    if (isLabel || !outer || !lookUp(node).some(({ site }) => outer.holds(site))) return undefined;
    if (!locals.has(outer)) locals.set(outer, localsOf(outer));
    const index = locals.get(outer)?.indexOf(node.text) ?? -1;
    // In `{ name }` the name is a key too.
    return index < 0 ? undefined : `${node.type === "identifier" ? "" : node.text}#${index}`;
  };
  const isLeftOut = (node: Node): boolean => is.inert(node) || isImport(node) || isCredit(node) || statesVersion(node);
  const special = (node: Node): string | undefined => {
    const value = node.file.language.valueOfCast?.(node);
    if (value) return canonical(value, special, isLeftOut);
    if (isComplaint(node)) {
      complaints.push(JSON.stringify(piecesOf(node)));
      return `${/^[a-z]*/i.exec(node.text)?.[0].replace(/[uf]/, "")}complaint(${holesOf(node).map((hole) => canonical(hole, special, isLeftOut))})`;
    }
    return isVersion(node) ? "version" : is.name(node) ? renamed(node) : undefined;
  };
  return canonical(root, special, isLeftOut).replace(/^\w+\((package_clause\([^()]*\))?\)$/, "");
}

async function compared(file: SourceFile): Promise<SourceFile> {
  const own = file.language.inlineTests?.withTests(file, null) ?? file.text;
  const text = file.language.modernised?.(own) ?? own;
  return (text !== file.text && (await parse(file.path, text))) || file;
}

/**
 * Whether two versions of a file differ only in comments, layout, types, version numbers, credits, inline tests, the
 * spelling of errors, the names of local variables, and imports that moved, serve types, or served nothing. An absent file does nothing.
 */
export async function behaveAlike(before: SourceFile | null, after: SourceFile | null): Promise<boolean> {
  const files = await Promise.all([before, after].map((file) => file && compared(file)));
  const [said, says]: [string[], string[]] = [[], []];
  const [was, now] = files.map((file, at) => (file ? textOf(file, at === 0 ? said : says) : ""));
  if (was !== now || !said.every((text, at) => isRespelt(text, `${says[at]}`))) return false;
  const [had, has] = files.map((file) => (file ? importsIn(file) : undefined));
  // A new import that nothing mentions is there for what loading it does.
  const isSameUse = `${had?.used.sort() ?? ""}` === `${has?.used.sort() ?? ""}`;
  return isSameUse && (has?.idle ?? []).every((key) => had?.idle.includes(key));
}

/** Perl has no grammar here, but its manual and its version are told by their lines. */
export function differsOnlyInPodOrVersion(path: string, before: string | null, after: string | null): boolean {
  const code = (text: string): string =>
    text
      .replace(/(?<=^|\n\r?\n)=(pod|head\d|encoding)\b.*?(\n=cut\b|$)/gs, "=pod")
      .replace(/^((?:our )?\$(?:\w+::)*VERSION *=|[ \t]*"?VERSION"? *=>) *["']v?[\d._]+["']/gm, "$1");
  return /\.(pm|pl)$/i.test(path) && before !== null && after !== null && code(before) === code(after);
}
