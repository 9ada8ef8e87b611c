import type { Node } from "./node.ts";
import { lookUp, nameOf } from "./scope.ts";
import { argumentsOf, bare, holesOf, is, lastName, memberOf, piecesOf } from "./shapes.ts";

/** Where a value comes from, whatever it has been renamed to. `names` starts with a module or a global. */
export interface Origin {
  imported: boolean;
  names: string[];
}

/** How many aliases are followed. */
const STEPS = 12;
const IMPORTS = /^(require|import|__import__|import_module|getBuiltinModule|importorskip)$/;

function aliased(node: Node): Node | undefined {
  const binding = lookUp(node).at(-1);
  return binding?.kind === "value" && binding.keys.length === 0 ? binding.value : undefined;
}

/** The text of a string that is fixed, even if it is put together from pieces and constants. */
export function constantOf(start: Node | undefined, steps = STEPS): string | undefined {
  if (!start || steps === 0) return undefined;
  const node = bare(start);
  const joined = (nodes: Node[], between: string): string | undefined => {
    const texts: string[] = [];
    for (const one of nodes) {
      const text = constantOf(one, steps - 1);
      if (text === undefined) return undefined;
      texts.push(text);
    }
    return texts.join(between).slice(0, 500);
  };
  if (is.string(node)) {
    const holes = holesOf(node).map((hole) => constantOf(hole.parts[0], steps - 2));
    const pieces = piecesOf(node).map((piece, index) => piece + (holes[index] ?? ""));
    return holes.includes(undefined) ? undefined : pieces.join("");
  }
  if (node.get("operator")?.text === "+" && node.parts.length === 2) return joined(node.parts, "");
  if (is.call(node) && /^join$/i.test(lastName(node))) {
    const operands = [...(node.parts[0]?.parts.slice(0, 1) ?? []), ...argumentsOf(node)];
    const list = operands.find(({ type }) => /^(array|list|tuple|composite_literal)$/.test(type));
    return list && joined((list.get("body") ?? list).parts, piecesOf(operands.find(is.string) ?? list).join(""));
  }
  return constantOf(aliased(node), steps - 1);
}

export function originOf(start: Node | undefined, steps = STEPS): Origin | null {
  if (!start || steps === 0) return null;
  const node = bare(start);
  const within = (object: Node | undefined, ...names: string[]): Origin | null => {
    const origin = originOf(object, steps - 1);
    return origin && { ...origin, names: [...origin.names, ...names.filter((name) => name !== "default")] };
  };
  if (/^await/.test(node.type)) return within(node.parts[0]);
  if (nameOf(node)) {
    const binding = lookUp(node).at(-1);
    if (!binding) return { imported: false, names: [node.text] };
    if (binding.kind === "import") return { imported: true, names: binding.keys };
    return binding.kind === "value" ? within(binding.value, ...binding.keys) : null;
  }
  if (node.type === "meta_property") return { imported: false, names: [node.text] };
  const member = memberOf(node);
  if (member) return within(...member);
  if (is.subscript(node)) return within(node.parts[0], constantOf(node.parts.at(-1)) ?? "*");
  if (!is.call(node)) return null;
  const [first, second] = argumentsOf(node);
  const called = node.parts[0]?.type === "import" ? "import" : lastName(node);
  if (called === "getattr") return within(first, constantOf(second) ?? "*");
  const module = IMPORTS.test(called) || called === "createRequire" ? constantOf(first) : undefined;
  return module ? { imported: true, names: node.file.language.hasDottedModules ? module.split(".") : [module] } : null;
}

/** An origin as one name, such as `process.env.HOME`, the same through `globalThis` and `node:`. Empty if unknown. */
export function dottedName(node: Node | undefined): string {
  const name = originOf(node)?.names.join(".") ?? "";
  return name.replace(/^node:|^(globalThis|global|window)\.|^sys\.modules\.(?=\w)/, "");
}
