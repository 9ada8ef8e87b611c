import { groupedBy } from "../../domain/lists.ts";
import { canonical } from "../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { originOf } from "../../syntax/origin.ts";
import { chain, functionName, is, lastName, memberOf, parametersOf } from "../../syntax/shapes.ts";
import { knownFile } from "../../testing/ecosystems/index.ts";

/** What a change does to the names in the source, which its tests may follow. */
export interface Renames {
  /** A text with each new name put back to the old one. */
  former(text: string): string;
  /** The names that were renamed, and no longer work. */
  outdated: Set<string>;
  /** The names that are gone, with nothing in their place. */
  removed: Set<string>;
  /** A module's default export before the change or after it, but not both. */
  isDefault(name: string): boolean;
  /** Whether an import leads to a new declaration, and not to one that only moved there. */
  isNew(path: string[]): boolean;
  /** Whether the change adds each word of a text to the source. */
  gains(text: string): boolean;
  /** The source is the same but for its names and their places. */
  onlyRenames: boolean;
  /** It is shorter, and declares nothing new. */
  onlyRemoves: boolean;
}

interface Declaration {
  name: string;
  /** Its file, and the class or function that has it. */
  place: string;
  node: Node;
  isParameter: boolean;
}

interface Edit {
  path: string;
  before: SourceFile | null;
  after: SourceFile | null;
}

const WORD = /[\p{L}\p{N}_]+/gu;
const MOST_PAIRS = 40_000;
export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

/** The share of their words that two lists have in common. */
export function likeness(some: string[], others: string[]): number {
  const left = groupedBy(others, (word) => word);
  const shared = some.filter((word) => left.get(word)?.pop() !== undefined).length;
  return some.length + others.length === 0 ? 1 : (2 * shared) / (some.length + others.length);
}

const moduleName = (path: string): string =>
  `${path.replace(/(\/(index|__init__|mod))?\.\w+$/, "").replace(/.*\//s, "")}`;
const codeIn = (node: Node): Node[] => node.find((one) => !is.inlineTest(one), is.inlineTest);
const tokensOf = (node: Node): string[] =>
  codeIn(node).flatMap((one) => (one.parts.length === 0 ? wordsIn(one.text) : []));
const isImport = (node: Node | undefined): boolean => node !== undefined && originOf(node)?.imported === true;

function defaultExport({ root }: SourceFile): Node | undefined {
  const statement = root.parts.find(({ text }) => /^(export\s+default\b|module\.exports\s*=)/.test(text));
  return statement?.parts[0]?.get("right") ?? statement?.parts.at(-1);
}

function nameDeclaredBy(node: Node): string | undefined {
  if (is.function(node) || is.class(node)) return functionName(node).replace(/^exports$/, "");
  if (node.type.startsWith("shorthand_property")) return node.text;
  const key = node.type === "pair" ? node.parts[0] : undefined;
  if (key) return key.type === "property_identifier" ? key.text : undefined;
  const isOuter = (): boolean => !node.above(is.function) && !isImport(node.get("value") ?? node.get("right"));
  const left = is.plainAssignment(node) ? node.get("left") : undefined;
  if (!left)
    return !is.call(node) && !/import|export|argument/.test(node.type) && node.get("name") && isOuter()
      ? node.get("name")?.text
      : undefined;
  const isField = memberOf(left) && /^(\$?this|self|cls)$/.test(`${chain(left)[0]}`);
  return isField || isOuter() ? lastName(left) : undefined;
}

function declarationsIn(file: SourceFile): Declaration[] {
  const main = defaultExport(file);
  return codeIn(file.root).flatMap((node) => {
    const isNameless = node === main && (is.function(node) || is.class(node));
    const [name, more] = wordsIn(nameDeclaredBy(node) || (isNameless ? "default" : ""));
    if (!name || more) return [];
    const owner =
      node.get("receiver")?.parts[0]?.get("type") ??
      node.above((up) => is.class(up) || up.type === "type_spec")?.get("name");
    const place = `${file.path} ${owner?.text ?? ""}`;
    const parameters = is.function(node) && !file.language.hasNoNamedArguments ? parametersOf(node) : [];
    return [
      { name, place, node, isParameter: false },
      ...parameters.flatMap((one) => {
        const [own] = wordsIn(one.find(is.name)[0]?.text ?? "");
        return own ? { name: own, place: `${place} ${name}`, node, isParameter: true } : [];
      }),
    ];
  });
}

/** Those of one side that the other lacks in the same place, each once. */
function lacking(some: Declaration[], others: Declaration[]): Declaration[] {
  const seen = new Set(others.map(({ place, name }) => `${place} ${name}`));
  return some.filter(({ place, name }) => !seen.has(`${place} ${name}`) && seen.add(`${place} ${name}`));
}

/** Each new name with the old one whose declaration is most like its own. */
function paired(gone: Declaration[], fresh: Declaration[]): Map<string, string> {
  if (gone.length === 0 || gone.length * fresh.length > MOST_PAIRS) return new Map();
  const changed = new Set([...gone, ...fresh].map(({ name }) => name));
  const [olds = [], news = []] = [gone, fresh].map((all) =>
    all.map((one) => ({ ...one, tokens: tokensOf(one.node).filter((word) => !changed.has(word)) })),
  );
  const pairs = olds.flatMap((old) =>
    news
      .filter(({ isParameter }) => isParameter === old.isParameter)
      .map((now) => ({ old, now, score: likeness(old.tokens, now.tokens) }))
      // A function may be mended as it is renamed, but a constant with another value is another constant.
      .filter(({ score }) => score > (old.node.some(is.function) ? 0.3 : 0.5)),
  );
  const [names, taken] = [new Map<string, string>(), new Set<string>()];
  for (const { old, now } of pairs.sort((a, b) => b.score - a.score)) {
    if (names.has(now.name) || taken.has(old.name)) continue;
    names.set(now.name, old.name);
    taken.add(old.name);
  }
  return names;
}

/** What the files do, less how they reach each other. */
function workOf(files: SourceFile[], former: Renames["former"], declared: Set<string>): string {
  const isWiring = (node: Node): boolean =>
    (is.declarative(node) && !/^import\s*["']/.test(node.text)) ||
    is.docstring(node) ||
    is.inlineTest(node) ||
    /^(package\b|__all__\b|export\s*[{*]|["']use strict)|^(export\s+default|module\.exports\s*=)\s*(\w+|\{[\w\s,:]*\});?$/.test(
      node.text,
    ) ||
    (node.parts.length > 0 && node.parts.every((part) => is.declarator(part) && isImport(part.get("value"))));
  // The way to the project's own code may change, but not to a library's.
  const unqualified = (node: Node): string | undefined => {
    const origin = is.name(node) || memberOf(node) ? originOf(node) : null;
    if (!origin?.imported || origin.names.includes("*") || node.field === "attribute") return undefined;
    const [module = "", ...names] = origin.names.filter(Boolean);
    if (names.some((name) => declared.has(name))) return names.at(-1);
    return module.startsWith(".") ? names.join(".") || undefined : [module.replace(/^node:/, ""), ...names].join(".");
  };
  const textOf = (one: Node): string => former(canonical(one.get("declaration") ?? one, unqualified, is.inert));
  const texts = files.flatMap(({ root }) => {
    const statements = root.parts.filter((part) => !isWiring(part));
    // Declarations may move, but calls keep their order.
    const calls = statements.filter(({ type, parts }) => type === "expression_statement" && chain(parts[0]).length > 0);
    return [...statements.map(textOf), ...(calls.length > 1 ? [calls.map(textOf).join()] : [])];
  });
  return texts.sort().join("\n");
}

export function renamesIn(all: Edit[]): Renames {
  // A manifest's entry points follow the modules.
  const edits = all.filter(({ path }) => !knownFile(path).parts?.entries);
  const [before, after] = [edits.flatMap((edit) => edit.before ?? []), edits.flatMap((edit) => edit.after ?? [])];
  const isAllCode = edits.every((edit) => edit.before || edit.after);
  const [was, now] = [before.flatMap(declarationsIn), after.flatMap(declarationsIn)];
  const [left, arrived] = [lacking(was, now), lacking(now, was)];
  const namesOf = (some: Declaration[]): Set<string> => new Set(some.map(({ name }) => name));
  const [leftNames, arrivedNames, declared] = [
    namesOf(left),
    namesOf(arrived),
    namesOf([...was, ...now].filter((one) => !one.isParameter)),
  ];
  const isOwn = ({ name, isParameter }: Declaration): boolean => !isParameter || !declared.has(name);
  const gone = left.filter((one) => !arrivedNames.has(one.name) && isOwn(one));
  const fresh = arrived.filter((one) => !leftNames.has(one.name) && isOwn(one));
  const names = paired(gone, fresh);
  const outdated = new Set(names.values());

  // The old name may stay, to pass its callers on to the code that it had.
  const codeOf = ({ node }: Declaration): string => canonical((node.get("value") ?? node).get("body") ?? node);
  const unpaired = fresh.filter(({ name, isParameter }) => !isParameter && !names.has(name));
  const [olds = [], news = []] = [was, now].map((all) =>
    unpaired.length > 0 ? all.filter((one) => !one.isParameter) : [],
  );
  const had = new Set(olds.map((one) => `${one.name} ${codeOf(one)}`));
  const uses = groupedBy(
    news.flatMap(({ name, node }) => tokensOf(node).flatMap((word) => (word === name ? [] : { name, word }))),
    ({ word }) => word,
  );
  const copies = new Set(unpaired.filter((one) => had.has(`${one.name} ${codeOf(one)}`)));
  for (const one of unpaired) {
    const code = codeOf(one);
    const user = uses.get(one.name)?.findLast(({ name }) => had.has(`${name} ${code}`));
    if (user) names.set(one.name, user.name);
  }
  const novel = fresh.filter((one) => !names.has(one.name) && !copies.has(one));

  // A new module that takes over another's code goes by its name, as in the path of a mock.
  const moves = arrived.flatMap(({ name, node, isParameter }) => {
    const from = left.find((one) => one.name === (names.get(name) ?? name))?.node.file.path;
    return from && !isParameter && from !== node.file.path ? [{ from, to: node.file.path }] : [];
  });
  for (const { from, to } of moves)
    if (!before.some(({ path }) => path === to) && !declared.has(moduleName(to)))
      names.set(moduleName(to), moduleName(from));

  const former = (text: string): string =>
    names.size > 0 ? text.replace(WORD, (word) => names.get(word) ?? word) : text;
  const [wordsBefore = [], wordsAfter = []] = [before, after].map((files) =>
    files.flatMap(({ path, root }) => [...wordsIn(path), ...tokensOf(root)]),
  );
  const [countsBefore, countsAfter] = [wordsBefore, wordsAfter].map((words) =>
    groupedBy(words, (word) => word.toLowerCase()),
  );
  const isGained = (word: string): boolean =>
    (countsAfter?.get(word)?.length ?? 0) > (countsBefore?.get(word)?.length ?? 0);
  const [mainBefore, mainAfter] = [before, after].map(
    (files) =>
      new Set(
        files.flatMap((file) => defaultExport(file) ?? []).map((main) => former(lastName(main) || functionName(main))),
      ),
  );
  const modulesOf = ({ path, language }: SourceFile): string =>
    moduleName(language.hasPackages ? path.replace(/\/[^/]*$/, "") : path);
  return {
    former,
    outdated,
    removed: namesOf(
      gone.filter(
        ({ name, isParameter }) => !isParameter && !outdated.has(name) && !countsAfter?.has(name.toLowerCase()),
      ),
    ),
    isDefault: (name) => former(name) === "default" || mainBefore?.has(former(name)) !== mainAfter?.has(former(name)),
    isNew: (path) =>
      novel.some(
        ({ name, node }) => name === path.at(-1) && path.slice(0, -1).map(moduleName).includes(modulesOf(node.file)),
      ),
    gains: (text) => wordsIn(text).length > 0 && (!isAllCode || wordsIn(text.toLowerCase()).every(isGained)),
    onlyRenames:
      isAllCode &&
      names.size + moves.length > 0 &&
      workOf(before, former, declared) === workOf(after, former, declared),
    onlyRemoves: novel.length === 0 && wordsAfter.length < wordsBefore.length,
  };
}
