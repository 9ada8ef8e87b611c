import { posix } from "node:path";
import type { Node, ReadTree } from "../../node.ts";
import { functionName, is } from "../../shapes.ts";

/** A name is private by its underscore, its module's, an `__all__` that lacks it, or a package that hands on all the others. */
export async function isInternal(fn: Node, read: ReadTree): Promise<boolean> {
  const { path, text, root } = fn.file;
  if (/^_(?!_.*__$)/.test(functionName(fn))) return true;
  if (fn.above(is.class)) return false;
  if (/^__all__\b/m.test(text)) return true;
  const [dir, module] = [posix.dirname(path), posix.parse(path).name];
  const siblings = await read((one) => posix.dirname(one) === dir && one.endsWith(".py"));
  const front = siblings.get(`${dir}/__init__.py`) ?? "";
  const imports = (name: string, what: string): boolean =>
    new RegExp(`^from [\\w.]*\\.${name} import ${what}`, "m").test(front);
  if (!/^\w+$/.test(module) || module === "__init__" || imports(module, "\\*")) return false;
  if (/(^|\/)_[^_]/.test(path)) return true;
  const peers = root.parts.filter((one) => one !== fn && (is.function(one) || is.class(one))).map(functionName);
  const offered = peers.filter((name) => !name.startsWith("_"));
  if (imports(module, "")) return offered.every((name) => front.includes(name));
  const modules = [...siblings.keys()]
    .map((one) => posix.parse(one).name)
    .filter((name) => /^[a-z]\w*$/.test(name) && name !== module);
  return offered.length === 0 && /^__all__\b/m.test(front) && modules.every((name) => imports(name, ""));
}
