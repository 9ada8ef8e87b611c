import { posix } from "node:path";
import { orElse } from "../../../domain/errors/or-else.ts";
import type { Node, ReadTree } from "../../node.ts";
import { is } from "../../shapes.ts";

const CODE = /\.[cm]?[jt]sx?$/;
/** Every way to hand on or take a whole module, as against some of its names. */
const WHOLE =
  /(?:(?:\*(?: as \w+)?|import \w+|default(?: as \w+)? *\}) from |(?<!\} *= *)(?:require|import)\()["'](\.[^"']*)/g;

/** The same for a source file, what is built from it, and the ways to import it. */
const stemOf = (path: string): string =>
  path
    .replace(/(\.d)?\.[cm]?[jt]sx?$/, "")
    .replace(/(^|\/)((src|lib|dist|build|out|esm|cjs|source|distribution)(\/|$))+/, "$1")
    .replace(/(^|\/)index$|\/$|^\.$/, "");

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn);

/** A package that names its entry points offers only what they hand on. One that names none offers every file. */
export async function isInternal(fn: Node, read: ReadTree): Promise<boolean> {
  if (fn.above(is.class) || fn.type === "method_definition") return false;
  const { path } = fn.file;
  const isAbove = (file: string): boolean =>
    posix.basename(file) === "package.json" && path.startsWith(file.slice(0, -"package.json".length));
  const [file = "", text = ""] = [...(await read(isAbove))].sort(([a], [b]) => b.length - a.length)[0] ?? [];
  const [dir, { exports, main, module, bin }] = [posix.dirname(file), Object(orElse(() => JSON.parse(text), null))];
  const entries = textsIn([exports, main, module, bin]).map((entry) => stemOf(posix.join(dir, entry)));
  const isEntry = (stem: string): boolean =>
    entries.some((entry) => (entry.includes("*") ? stem.startsWith(`${entry.split("*")[0]}`) : stem === entry));
  if (entries.length === 0 || isEntry(stemOf(path))) return false;
  const sources = [...(await read((one) => CODE.test(one) && (dir === "." || one.startsWith(`${dir}/`))))];
  const isTakenWhole = sources.some(([from, code]) =>
    [...code.matchAll(WHOLE)].some(([, to = ""]) => stemOf(posix.join(posix.dirname(from), to)) === stemOf(path)),
  );
  return !isTakenWhole && sources.some(([one]) => isEntry(stemOf(one)));
}
