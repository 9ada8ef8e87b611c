import type { Node, SourceFile } from "../../syntax/node.ts";
import { type Origin, originOf } from "../../syntax/origin.ts";
import { type Binding, nameOf } from "../../syntax/scope.ts";
import {
  functionName,
  isAssignment,
  isClass,
  isFunction,
  isName,
  isString,
  marksOf,
  memberOf,
  parametersOf,
  statementsOf,
} from "../../syntax/shapes.ts";
import { digest, spell } from "../../syntax/spell.ts";
import type { Resolver } from "./resolve.ts";
import { alteredBy, isEscape, isFailure, isNoise, isPatch } from "./statements.ts";
import { cellsOf, columnOf, fieldsOf, labelsIn, rowsOf, tablesIn } from "./tables.ts";
import { effectsOf, gistOf, handsOver, isMessage } from "./wording.ts";

/**
 * A piece of test code with each name replaced by what it stands for. So it is the same after a rename, a move or an
 * extracted variable, and differs once a constant, a fixture or a helper behind it has changed.
 */
export interface Meaning {
  hash: string;
  /** What may be added to but not taken away: a table's rows, a helper's statements, strictness. */
  keeps: string[];
  /** What may be taken away but not added to: ways around a check. */
  hazards: string[];
  /** The imported names and modules that it uses. */
  words: string[];
  uses: Meaning[];
  /** It is a variable, which other statements can change. */
  isState?: boolean;
}

const STRICT: Record<string, string> = {
  strictEqual: "equal",
  deepStrictEqual: "deepEqual",
  toStrictEqual: "toEqual",
  toBe: "toEqual",
};
const RUNNERS = /^(node:test|vitest|mocha|@jest\/globals)$/;

const blank = (hash = ""): Meaning => ({ hash, keeps: [], hazards: [], words: [], uses: [] });

/** Everything that the meanings rest on, themselves included. */
export function closure(meanings: Meaning[]): Meaning[] {
  const all = new Set(meanings);
  for (const meaning of all) for (const used of meaning.uses) all.add(used);
  return [...all];
}

export class Meanings {
  private readonly known = new Map<Node | Binding, Meaning>();
  private readonly tables: Set<Node>;
  private readonly labels = new Map<SourceFile, Set<string>>();

  constructor(readonly resolver: Resolver) {
    this.tables = new Set(resolver.files.flatMap((file) => tablesIn(file, (name) => this.valuesOf(name))));
  }

  of(node: Node): Meaning {
    return this.once(node, (meaning) => spell(node, (part) => this.special(part, meaning)));
  }

  /** The entry is made first, so that a helper that calls itself ends. */
  private once(key: Node | Binding, read: (meaning: Meaning) => string): Meaning {
    const earlier = this.known.get(key);
    if (earlier) return earlier;
    const meaning = blank("helper");
    this.known.set(key, meaning);
    const text = read(meaning);
    // A variable is spelled as its value, with no hash in between, so that extracting one changes nothing.
    meaning.hash = text.length > 2000 ? digest(text) : text;
    return meaning;
  }

  private valuesOf(name: Node): Node[] {
    const origin = originOf(name);
    const bindings = origin?.imported
      ? this.resolver.imported(name.file, origin)?.bindings
      : this.resolver.bindingsOf(name);
    return (bindings ?? []).flatMap(({ kind, value, keys }) =>
      kind === "value" && value && keys.length === 0 ? [value] : [],
    );
  }

  private use(into: Meaning, meanings: Meaning[]): string {
    into.uses.push(...meanings);
    return meanings.map(({ hash }) => hash).join("|");
  }

  private special(node: Node, into: Meaning): string | undefined {
    if (isMessage(node)) return "";
    const spelled = (part: Node): string => spell(part, (one) => this.special(one, into));
    const gist = gistOf(node);
    if (gist) return spelled(gist);
    if (handsOver(node)) return `give(${node.parts.map(spelled)})`;
    const operator = `${(node.get("operator") ?? node.get("operators"))?.text}`;
    if (/^[=!]==?$/.test(operator) && node.parts.length === 2) return `${operator}(${node.parts.map(spelled).sort()})`;
    if (isFailure(node) && node.file.language === "go") return "fail";
    if (this.tables.has(node)) return this.use(into, [this.table(node)]);
    if (node.type === "shorthand_property_identifier") return `pair(["${node.text}"] ${this.named(node, into)})`;
    if (node.type === "arguments" || node.type === "argument_list" || node.type === "assert_statement")
      return `(${node.parts.map(spelled).filter(Boolean)})`;
    const member = memberOf(node);
    if (node.type === "property_identifier" && Object.hasOwn(STRICT, node.text)) return this.loose(node.text, into);
    if (!member && !isName(node)) return undefined;
    if (
      node.field === "attribute" ||
      (node.field === "name" && !isFunction(node.parent) && /argument|invocation/.test(`${node.parent?.type}`))
    )
      return node.text;
    if (node.parent?.field === "key" && node.file.language === "go") return node.text;
    return this.named(node, into);
  }

  private named(node: Node, into: Meaning): string | undefined {
    const origin = originOf(node);
    if (origin?.imported) return this.import(node.file, origin, into);
    if (!nameOf(node)) return undefined;
    const bindings = this.resolver.bindingsOf(node);
    if (bindings.length > 0)
      return this.use(
        into,
        bindings.map((binding) => this.bound(binding)),
      );
    into.words.push(node.text);
    return node.text;
  }

  private loose(name: string, into: Meaning): string {
    if (!Object.hasOwn(STRICT, name)) return name;
    into.keeps.push(name === "toBe" ? "same" : "strict");
    return `${STRICT[name]}`;
  }

  private import(from: SourceFile, origin: Origin, into: Meaning): string {
    const helper = this.resolver.imported(from, origin);
    if (helper) {
      const { bindings, file, rest } = helper;
      const meanings =
        bindings.length > 0 ? bindings.map((binding) => this.bound(binding)) : this.exported(file, rest[0]);
      return rest.reduce((object, name) => `member_expression(${object} . ${name})`, this.use(into, meanings));
    }
    const [module = "", ...names] = origin.names;
    into.words.push(
      ...names,
      `${module
        .replace(/\.\w+$/, "")
        .split("/")
        .at(-1)}`,
    );
    // The path to the source is left out: it changes when a test or a module moves.
    if (from.language !== "js") {
      const type = origin.names.findIndex((name) => /^[A-Z]/.test(name));
      return origin.names.slice(type).join(".");
    }
    const isStrict = module.endsWith("assert/strict") || names[0] === "strict";
    if (isStrict && !/^(ok|throws|rejects|match|fail|ifError|doesNot\w+)$/.test(`${names.at(-1)}`))
      into.keeps.push("strict");
    const own = names.filter((name) => name !== "strict").map((name) => this.loose(name, into));
    if (RUNNERS.test(module))
      return own.reduce((object, name) => (object ? `member_expression(${object} . ${name})` : name), "");
    return [/^(node:)?assert/.test(module) ? "assert" : "import", ...own].join(".");
  }

  /** What a JavaScript file exports without declaring a name for it. */
  private exported(file: SourceFile, name: string | undefined): Meaning[] {
    const values = file.root.parts.flatMap((statement) => {
      const [inner] = statement.parts;
      if (!inner || !isAssignment(inner))
        return statement.type === "export_statement" ? (statement.get("value") ?? []) : [];
      const target = inner.get("left")?.text.replace(/^module\./, "");
      return target === "exports" || target === `exports.${name}` ? (inner.get("right") ?? []) : [];
    });
    return values.map((value) => {
      const entry =
        value.type === "object" ? value.parts.find((part) => (part.parts[0] ?? part).text === name) : undefined;
      const own = entry?.get("value") ?? entry ?? value;
      return isFunction(own) ? this.helper(own) : this.of(own);
    });
  }

  private bound(binding: Binding): Meaning {
    const { kind, site, value, keys } = binding;
    if (value && kind === "value" && (isFunction(value) || isClass(value))) return this.helper(value);
    return this.once(binding, (meaning) => {
      if (kind === "import") return this.import(site.file, { imported: true, names: keys }, meaning);
      if (kind !== "parameter") {
        meaning.isState = true;
        // As in `got, want := f(), 3`.
        const own =
          kind === "value" &&
          value?.type === "expression_list" &&
          value.parts.length > 1 &&
          keys.length === 1 &&
          value.parts[Number(keys[0])];
        if (own) return this.use(meaning, [this.of(own)]);
        const text = value ? this.use(meaning, [this.of(value)]) : "unset";
        return kind === "value" && keys.length === 0 ? text : `${kind}(${text} ${keys})`;
      }
      const column = columnOf(binding);
      if (column) {
        meaning.isState = true;
        return `each(${this.use(meaning, [this.of(column.cases)])} ${column.keys})`;
      }
      const byName =
        site.file.language === "python" && value && (/^test/.test(functionName(value)) || marksOf(value).length > 0);
      if (site.file.language === "go" && /testing\./.test(`${site.parent?.text}`)) return "t";
      if (!byName) return `parameter(${keys})`;
      const fixtures = this.resolver.fixture(site);
      meaning.isState = fixtures.length > 0;
      return (
        this.use(
          meaning,
          fixtures.map((one) => this.bound(one)),
        ) || site.text
      );
    });
  }

  /** A helper may gain statements, as long as none is a way out of it. */
  private helper(definition: Node): Meaning {
    return this.once(definition.get("body") ?? definition, (meaning) => {
      const spelled = (node: Node): string => digest(spell(node, (part) => this.special(part, meaning)));
      const defaults = isFunction(definition) ? parametersOf(definition).flatMap((one) => one.get("value") ?? []) : [];
      for (const part of [...marksOf(definition).flatMap(effectsOf), ...defaults]) meaning.keeps.push(spelled(part));
      for (const statement of statementsOf(definition.get("body"))) {
        if (isNoise(statement.parts[0] ?? statement) && statement.type === "expression_statement") continue;
        const hash = spelled(statement);
        meaning.keeps.push(hash);
        const ways = statement.find(
          (node) => isEscape(node) || isPatch(node) || alteredBy(node) !== undefined,
          isFunction,
        );
        if (isFunction(definition) && ways.length > 0 && !statement.some(isFailure)) meaning.hazards.push(hash);
      }
      return "helper";
    });
  }

  private table(table: Node): Meaning {
    return this.once(table.children[0] ?? table, (meaning) => {
      const labels = this.labels.get(table.file) ?? labelsIn(table.file);
      this.labels.set(table.file, labels);
      const fields = fieldsOf(table);
      const cells = (row: Node): string[] =>
        cellsOf(row, fields, labels).map(([field, cell]) => field + spell(cell, (part) => this.special(part, meaning)));
      const rows = isString(table)
        ? table.text.split("\n").map((line) => [line.replace(/\s/g, "")])
        : rowsOf(table).map(cells);
      meaning.keeps = meaning.keeps.concat(rows.map((row) => `row ${digest(...row)}`));
      return "table";
    });
  }
}
