import { type Node, ofType, type SourceFile } from "./node.ts";
import {
  bare,
  chain,
  functionName,
  isBlock,
  isClass,
  isFunction,
  isLoop,
  isName,
  lastName,
  memberOf,
  parametersOf,
  piecesOf,
} from "./shapes.ts";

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

const isDeclarator = ofType("variable_declarator short_var_declaration var_spec const_spec let_declaration const_item");
const isPlainAssignment = ofType("assignment_expression assignment assignment_statement named_expression");
const isIteration = ofType("for_in_statement for_in_clause range_clause for_expression enhanced_for_statement");
const isPattern = ofType(`array_pattern object_pattern pattern_list tuple_pattern list_pattern expression_list tuple
  as_pattern_target`);
const isInnerScope = ofType("if_statement expression_switch_statement class_body declaration_list");

/** A function that prepares the tests around it, so that what it assigns is theirs. */
export function isHook(fn: Node): boolean {
  if (fn.file.language === "js") return /^(before|after)(Each|All)?$/.test(lastName(fn.parent?.parent ?? undefined));
  const marked = /autouse\s*=\s*True|@(Before|After)/.test(
    fn.file.text.slice(fn.parent?.start, fn.get("name")?.start).slice(-200),
  );
  const named = /^(init|TestMain|(async)?set_?up|tear_?down)(_?(class|method|module|function))?$/i;
  return named.test(functionName(fn)) || (marked && (fn.parent?.type === "decorated_definition" || /^@/.test(fn.text)));
}

/** What a loop runs over. */
export function iterated(node: Node): Node | undefined {
  const isPythonLoop = node.type === "for_statement" && node.file.language === "python";
  return isIteration(node) || isPythonLoop ? (node.get("right") ?? node.get("value")) : undefined;
}

/** `x`, and `self.x` as well. */
export function nameOf(node: Node): string | undefined {
  const member = memberOf(node);
  if (member)
    return /^(self|cls)$/.test(member[0].text) && node.file.language === "python" ? `self.${member[1]}` : undefined;
  return isName(node) ? node.text : undefined;
}

function targets(pattern: Node | undefined, keys: string[] = []): [site: Node, keys: string[]][] {
  if (!pattern) return [];
  const node = bare(pattern);
  if (node.type === "shorthand_property_identifier_pattern") return [[node, [...keys, node.text]]];
  if (nameOf(node)) return [[node, keys]];
  if (node.type === "pair_pattern") return targets(node.get("value"), [...keys, `${node.get("key")?.text}`]);
  const isPositional = node.type !== "object_pattern" && node.type !== "as_pattern_target";
  if (isPattern(node)) return node.parts.flatMap((part, at) => targets(part, isPositional ? [...keys, `${at}`] : keys));
  if (!/parameter|pattern$/.test(node.type)) return [];
  return targets(node.get("pattern") ?? node.get("name") ?? node.parts[0], keys);
}

function importsOf(node: Node): [site: Node, name: string, keys: string[]][] {
  if (node.type === "import_spec") {
    const module = piecesOf(node.get("path") ?? node).join("");
    return [
      [
        node,
        node.get("name")?.text ??
          `${module
            .replace(/\/v\d+$/, "")
            .split("/")
            .at(-1)}`,
        [module],
      ],
    ];
  }
  if (node.type !== "import_statement" && node.type !== "import_from_statement") return [];
  if (node.file.language === "js") {
    const module = piecesOf(node.get("source") ?? node).join("");
    return node.find(isName).flatMap((site): [Node, string, string[]][] => {
      const named = site.parent?.type === "import_specifier" ? site.parent : null;
      if (named && site !== named.parts.at(-1)) return [];
      return [[site, site.text, named ? [module, `${named.get("name")?.text}`] : [module]]];
    });
  }
  const from = node.get("module_name")?.text.split(".").filter(Boolean);
  return node.parts
    .filter(({ field }) => field !== "module_name")
    .map((site) => {
      const [dotted, alias] = [(site.get("name") ?? site).text.split("."), site.get("alias")?.text];
      const keys = from || alias ? [...(from ?? []), ...dotted] : dotted.slice(0, 1);
      return [site, alias ?? `${dotted[0]}`, keys];
    });
}

function scopeAround(node: Node): Node {
  const fits = (one: Node): boolean =>
    isFunction(one) ||
    (node.file.language === "python" ? isClass(one) : isBlock(one) || isLoop(one) || isInnerScope(one));
  return node.above(fits) ?? node.file.root;
}

/** An assignment reaches as far as its declaration, but not out of a test or a helper. */
function reachOf(scopes: Scopes, site: Node, name: string): Node {
  if (site.file.language === "python") {
    const scope = scopeAround(site);
    return name.startsWith("self.") && isHook(scope) ? (scope.above(isClass) ?? scope) : scope;
  }
  const ends = (node: Node): boolean => scopes.get(node)?.has(name) || (isFunction(node) && !isHook(node));
  return site.above(ends) ?? site.file.root;
}

function readScopes(file: SourceFile): Scopes {
  const scopes: Scopes = new Map();
  function add(scope: Node, given: string, binding: Binding): void {
    const name = file.language === "python" && isClass(scope) && !given.includes(".") ? `self.${given}` : given;
    const names = scopes.get(scope) ?? new Map<string, Binding[]>();
    scopes.set(scope, names.set(name, names.get(name) ?? []));
    names.get(name)?.push(binding);
  }
  for (const node of file.root.find(() => true)) {
    for (const [site, name, keys] of importsOf(node))
      add(scopeAround(node), name, { kind: "import", site, value: node, keys, from: 0 });
    const own = (isFunction(node) || isClass(node)) && !node.get("receiver") && node.get("name");
    if (own && node.type !== "method_definition")
      add(scopeAround(node), own.text, { kind: "value", site: own, value: node, keys: [], from: 0 });
    if (isFunction(node))
      for (const [index, parameter] of parametersOf(node).entries())
        for (const [site, keys] of targets(parameter, [`${index}`]))
          add(node, site.text, { kind: "parameter", site, value: node, keys, from: 0 });

    const source = iterated(node);
    const assigns = isPlainAssignment(node) && (node.get("operator")?.text ?? "=") === "=";
    const alias = node.type === "as_pattern" ? node.get("alias") : undefined;
    if (!source && !assigns && !alias && !isDeclarator(node)) continue;
    const value = source ?? (alias ? node.parts[0] : (node.get("value") ?? node.get("right")));
    for (const [site, keys] of targets(alias ?? node.get("left") ?? node.get("pattern") ?? node.get("name"))) {
      const name = `${nameOf(site)}`;
      const scope = assigns ? reachOf(scopes, site, name) : scopeAround(site);
      const from = node.type === "for_in_clause" ? 0 : (value?.end ?? node.end);
      if (name !== "_") add(scope, name, { kind: source ? "each" : "value", site, value, keys, from });
    }
  }
  return scopes;
}

const known = new WeakMap<SourceFile, Scopes>();

/** The bindings of a name in one scope. */
export function boundIn(scope: Node, name: string): Binding[] {
  const scopes = known.get(scope.file) ?? readScopes(scope.file);
  known.set(scope.file, scopes);
  return scopes.get(scope)?.get(name) ?? [];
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
    if (deferred && !own && all.length > 0 && (!last || !scope.parent || isClass(scope))) return all;
    if (last) return [last];
    deferred ||= isFunction(scope);
  }
  return [];
}

/** The identifier that `a.b[c].d()` starts with. */
export function rootOf(node: Node): Node | undefined {
  return chain(node).length === 0 ? undefined : nameOf(node) ? node : node.parts[0] && rootOf(node.parts[0]);
}
