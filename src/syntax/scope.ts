import { memoized } from "../domain/memoized.ts";
import type { Node, SourceFile } from "./node.ts";
import { bare, chain, is, memberOf, parametersOf } from "./shapes.ts";

/** One place that gives a name its value. */
export interface Binding {
  kind: "value" | "each" | "parameter" | "import";
  site: Node;
  /** The expression, the thing looped over, the parameter's function, or the import statement. */
  value: Node | undefined;
  /** The way into the value, as destructuring or an import takes it. An import's starts with its module. */
  keys: string[];
  /** The position from which it holds. */
  from: number;
}

type Scopes = Map<Node, Map<string, Binding[]>>;

/** What a loop runs over. */
export function iterated(node: Node): Node | undefined {
  return is.iteration(node) ? (node.get("right") ?? node.get("value")) : undefined;
}

/** `x`, and `self.x` as well. */
export function nameOf(node: Node): string | undefined {
  const member = memberOf(node);
  if (member) return node.file.language.self?.test(member[0].text) ? `self.${member[1]}` : undefined;
  return is.name(node) ? node.text : undefined;
}

function targets(pattern: Node | undefined, keys: string[] = []): [site: Node, keys: string[]][] {
  if (!pattern) return [];
  const node = bare(pattern);
  if (node.type === "shorthand_property_identifier_pattern") return [[node, [...keys, node.text]]];
  if (nameOf(node)) return [[node, keys]];
  if (node.type === "pair_pattern") return targets(node.get("value"), [...keys, `${node.get("key")?.text}`]);
  const isPositional = node.type !== "object_pattern" && node.type !== "as_pattern_target";
  if (is.pattern(node))
    return node.parts.flatMap((part, at) => targets(part, isPositional ? [...keys, `${at}`] : keys));
  if (!/parameter|pattern$/.test(node.type)) return [];
  return targets(node.get("pattern") ?? node.get("name") ?? node.parts[0], keys);
}

function scopeAround(node: Node): Node {
  return node.above((one) => is.function(one) || is.scope(one)) ?? node.file.root;
}

/** An assignment reaches as far as its declaration, but not out of a test or a helper. */
function reachOf(scopes: Scopes, site: Node, name: string): Node {
  if (site.file.language.self) {
    const scope = scopeAround(site);
    return name.startsWith("self.") && is.hook(scope) ? (scope.above(is.class) ?? scopeAround(scope)) : scope;
  }
  const ends = (node: Node): boolean =>
    scopes.get(node)?.has(name) || node.type === "class_body" || (is.function(node) && !is.hook(node));
  return site.above(ends) ?? site.file.root;
}

function readScopes(file: SourceFile): Scopes {
  const scopes: Scopes = new Map();
  function add(scope: Node, given: string, binding: Binding): void {
    const name = file.language.self && is.class(scope) && !given.includes(".") ? `self.${given}` : given;
    const names = scopes.get(scope) ?? new Map<string, Binding[]>();
    scopes.set(scope, names.set(name, names.get(name) ?? []));
    names.get(name)?.push(binding);
  }
  for (const node of file.root.find(() => true)) {
    for (const [site, name, keys] of file.language.importsOf?.(node) ?? [])
      add(scopeAround(node), name, { kind: "import", site, value: node, keys, from: 0 });
    const own = (is.function(node) || is.class(node)) && !node.get("receiver") && node.get("name");
    if (own && node.type !== "method_definition" && node.type !== "constructor_declaration")
      add(scopeAround(node), own.text, { kind: "value", site: own, value: node, keys: [], from: 0 });
    if (is.function(node))
      for (const [index, parameter] of parametersOf(node).entries())
        for (const [site, keys] of targets(parameter, [`${index}`]))
          add(node, site.text, { kind: "parameter", site, value: node, keys, from: 0 });

    const source = iterated(node);
    const assigns = is.plainAssignment(node) && (node.get("operator")?.text ?? "=") === "=";
    const alias = node.type === "as_pattern" ? node.get("alias") : undefined;
    if (!source && !assigns && !alias && !is.declarator(node)) continue;
    const value = source ?? (alias ? node.parts[0] : (node.get("value") ?? node.get("right")));
    for (const [site, keys] of targets(alias ?? node.get("left") ?? node.get("pattern") ?? node.get("name"))) {
      const name = `${nameOf(site)}`;
      const scope = assigns ? reachOf(scopes, site, name) : scopeAround(site);
      const from = node.type === "for_in_clause" ? 0 : (value?.end ?? node.end);
      // A loop is the same whether or not its idle variable has a name.
      if (name !== "_" || (source && keys.length === 0))
        add(scope, name, { kind: source ? "each" : "value", site, value, keys, from });
    }
  }
  return scopes;
}

const scopesOf = memoized(readScopes);

/** The bindings of a name in one scope. */
export function boundIn(scope: Node, name: string): Binding[] {
  return scopesOf(scope.file).get(scope)?.get(name) ?? [];
}

/** What a name may stand for where it is used: the last value before it or, seen from a function, all of the file's. */
export function lookUp(use: Node): Binding[] {
  const name = nameOf(use);
  if (!name || (use.field === "name" && use.parent?.type === "keyword_argument")) return [];
  let deferred = false;
  for (let scope = use.parent; scope; scope = scope.parent) {
    const all = boundIn(scope, name);
    const own = all.find(({ site }) => site === use);
    const last = own ?? all.findLast(({ from }) => from <= use.start);
    if (deferred && !own && all.length > 0 && (!last || !scope.parent || is.class(scope))) return all;
    if (last) return [last];
    deferred ||= is.function(scope);
  }
  return [];
}

/** The identifier that `a.b[c].d()` starts with. */
export function rootOf(node: Node): Node | undefined {
  return chain(node).length === 0 ? undefined : nameOf(node) ? node : node.parts[0] && rootOf(node.parts[0]);
}
