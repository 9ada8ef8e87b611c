import { memoized } from "../../domain/memoized.ts";
import { canonical, digest } from "../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { type Origin, originOf } from "../../syntax/origin.ts";
import { type Binding, nameOf } from "../../syntax/scope.ts";
import { is, marksOf, memberOf, operatorOf, parametersOf, statementsOf } from "../../syntax/shapes.ts";
import { isTestFunction, kindOf } from "./declared.ts";
import type { Renames } from "./renames.ts";
import type { Resolver } from "./resolve.ts";
import { alteredBy, isEscape, isMessage, isNoise, isPatch } from "./statements.ts";
import { cellsOf, rowsOf, tablesIn } from "./tables.ts";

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
  /** What may change only as long as the old test still passes. */
  setUp?: string[];
  /** The code to show for it. */
  site?: Node;
}

export const blank = (hash = ""): Meaning => ({ hash, keeps: [], hazards: [], words: [], uses: [] });

/** What a framework keeps for a test, which any call of a plain function may change. */
export const AMBIENT: Meaning = { ...blank(), isState: true };

/** `./`, `./index` and `./index.js` are one module. */
const ENTRY = /^(\.[./]*?)\/(index(\.[cm]?[jt]s)?)?$/;

const holdsTests = memoized((node: Node): boolean => node.some((one) => isTestFunction(one) || kindOf(one) !== null));

/** Everything that the meanings rest on, themselves included. */
export function closure(meanings: Meaning[]): Meaning[] {
  const all = new Set(meanings);
  for (const meaning of all) for (const used of meaning.uses) all.add(used);
  return [...all];
}

export class Meanings {
  private readonly known = new Map<Node | Binding, Meaning>();
  private tables?: Set<Node>;

  constructor(
    readonly resolver: Resolver,
    readonly renames: Renames,
  ) {}

  of(node: Node): Meaning {
    return this.once(node, (meaning) => this.textOf(node, meaning));
  }

  protected isTable(node: Node): boolean {
    this.tables ??= new Set(this.resolver.files.flatMap((file) => tablesIn(file, (name) => this.valuesOf(name))));
    return this.tables.has(node);
  }

  /** The entry is made first, so that a helper that calls itself ends. */
  private once(key: Node | Binding, read: (meaning: Meaning) => string): Meaning {
    const earlier = this.known.get(key);
    if (earlier) return earlier;
    const meaning = blank("helper");
    this.known.set(key, meaning);
    const text = read(meaning);
    // A variable reads as its value, with no hash in between, so that extracting one changes nothing.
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

  protected use(into: Meaning, used: (Meaning | Binding)[]): string {
    const meanings = used.map((one) => ("kind" in one ? this.bound(one) : one));
    into.uses.push(...meanings);
    return meanings.map(({ hash }) => hash).join("|");
  }

  private textOf(node: Node, into: Meaning): string {
    return this.renames.former(canonical(node, (part) => this.special(part, into), is.inert));
  }

  protected special(node: Node, into: Meaning): string | undefined {
    if (isMessage(node)) return "";
    const textOf = (part: Node): string => this.textOf(part, into);
    const own = node.file.language.meaningOf?.(node, textOf, into.keeps);
    if (own !== undefined) return own;
    const operator = `${operatorOf(node)?.text}`;
    if (/^[=!]==?$/.test(operator) && node.parts.length === 2) return `${operator}(${node.parts.map(textOf).sort()})`;
    if (node.type === "qualified_type") return node.parts.at(-1)?.text;
    if (this.isTable(node)) return this.use(into, [this.table(node)]);
    if (node.type === "shorthand_property_identifier") return `pair(["${node.text}"] ${this.named(node, into)})`;
    if (node.type === "arguments" || node.type === "argument_list" || node.type === "assert_statement")
      return `(${node.parts.map(textOf).filter(Boolean)})`;
    if (!memberOf(node) && !is.name(node)) return undefined;
    const isKeyword =
      node.field === "name" && !is.function(node.parent) && /argument|invocation/.test(`${node.parent?.type}`);
    return node.field === "attribute" || isKeyword ? node.text : this.named(node, into);
  }

  private named(node: Node, into: Meaning): string | undefined {
    const origin = originOf(node);
    if (origin?.imported) return this.import(node.file, origin, into);
    if (!nameOf(node)) return undefined;
    const bindings = this.resolver.bindingsOf(node);
    if (bindings.length > 0) return this.use(into, bindings);
    into.words.push(node.text);
    if (is.state(node)) into.uses.push(AMBIENT);
    return node.text;
  }

  private import(from: SourceFile, origin: Origin, into: Meaning): string {
    const helper = this.resolver.imported(from, origin);
    if (helper) {
      const { bindings, file, rest } = helper;
      const used = bindings.length > 0 ? bindings : this.exported(file, rest[0]);
      return rest.reduce((object, name) => `member_expression(${object} . ${name})`, this.use(into, used));
    }
    const [module = "", ...names] = origin.names;
    into.words.push(...names, module.replace(/\.\w+$/, "").replace(/.*\//s, ""));
    // The path to the source is left out: it changes when a test or a module moves.
    // That goes for a module that is named after its class too, as `StringIO.StringIO` was.
    const type = origin.names.findIndex((name, at) => /^[A-Z]/.test(name) && name !== origin.names[at + 1]);
    const way = names.filter((name, index) => index > 0 || !this.renames.isDefault(name));
    const own =
      from.language.meaningOfImport?.([module, ...way], into.keeps) ??
      origin.names.slice(type).join(".").replace(ENTRY, "$1");
    // But a new function of the same name is another one.
    if (this.renames.isNew(origin.names)) into.hazards.push(`new ${names.at(-1)}`);
    return this.renames.former(own);
  }

  /** What a file exports without declaring a name for it. */
  private exported(file: SourceFile, name: string | undefined): Meaning[] {
    const values = file.root.parts.flatMap((statement) => {
      const [inner] = statement.parts;
      if (!inner || !is.assignment(inner))
        return statement.type === "export_statement" ? (statement.get("value") ?? []) : [];
      const target = inner.get("left")?.text.replace(/^module\./, "");
      return target === "exports" || target === `exports.${name}` ? (inner.get("right") ?? []) : [];
    });
    return values.map((value) => {
      const entry =
        value.type === "object" ? value.parts.find((part) => (part.parts[0] ?? part).text === name) : undefined;
      const own = entry?.get("value") ?? entry ?? value;
      return is.function(own) ? this.helper(own) : this.of(own);
    });
  }

  protected bound(binding: Binding): Meaning {
    const { kind, site, value, keys } = binding;
    // To name the class that holds the tests, as for a logger, is not to use them all.
    if (value && is.class(value) && value.file.language.hasGlobalNames && holdsTests(value)) return blank("tests");
    if (value && kind === "value" && (is.function(value) || is.class(value)))
      return Object.assign(this.helper(value), is.state(site) && { isState: true });
    return this.once(binding, (meaning) => {
      if (kind === "import") return this.import(site.file, { imported: true, names: keys }, meaning);
      if (kind !== "parameter") {
        meaning.isState = true;
        // As in `got, want := f(), 3`.
        const isList = kind === "value" && value?.type === "expression_list" && value.parts.length > 1;
        const own = isList && keys.length === 1 && value.parts[Number(keys[0])];
        if (own) return this.use(meaning, [this.of(own)]);
        const text = value ? this.use(meaning, [this.of(value)]) : "unset";
        return kind === "value" && keys.length === 0 ? text : `${kind}(${text} ${keys})`;
      }
      const { columnOf, testParameter } = site.file.language;
      const column = value && columnOf?.(binding, value);
      if (column) {
        meaning.isState = true;
        return `each(${this.use(meaning, [this.of(column.cases)])} ${column.keys})`;
      }
      if (testParameter?.type.test(`${site.parent?.text}`)) return testParameter.name;
      if (!is.fixtureUser(value)) return `parameter(${keys})`;
      const fixtures = this.resolver.fixture(site);
      meaning.isState = fixtures.length > 0;
      return this.use(meaning, fixtures) || site.text;
    });
  }

  /** A helper may gain statements, as long as none is a way out of it. */
  protected helper(definition: Node): Meaning {
    return this.once(definition.get("body") ?? definition, (meaning) => {
      meaning.site = definition;
      const hashOf = (node: Node): string => digest(this.textOf(node, meaning));
      const defaults = is.function(definition) ? parametersOf(definition).flatMap((one) => one.get("value") ?? []) : [];
      const effects = marksOf(definition).flatMap((mark) => mark.file.language.effectsOf?.(mark) ?? [mark]);
      for (const part of [...effects.filter((mark) => !is.inert(mark) && !/track_caller/.test(mark.text)), ...defaults])
        meaning.keeps.push(hashOf(part));
      for (const statement of statementsOf(definition.get("body"))) {
        if (isNoise(statement.parts[0] ?? statement) && statement.type === "expression_statement") continue;
        const hash = hashOf(statement);
        meaning.keeps.push(hash);
        const ways = statement.find(
          (node) => isEscape(node) || isPatch(node) || alteredBy(node) !== undefined,
          is.function,
        );
        if (is.function(definition) && ways.length > 0 && !statement.some(is.failure)) meaning.hazards.push(hash);
      }
      return "helper";
    });
  }

  private table(table: Node): Meaning {
    return this.once(table.children[0] ?? table, (meaning) => {
      const cells = (row: Node): string[] =>
        cellsOf(row, table).map(([field, cell]) => field + this.textOf(cell, meaning));
      const rows = is.string(table)
        ? table.text.split("\n").map((line) => [line.replace(/\s/g, "")])
        : rowsOf(table).map(cells);
      meaning.keeps = meaning.keeps.concat(rows.map((row) => `row ${digest(...row)}`));
      return "table";
    });
  }
}
