import { loadAll } from "js-yaml";
import { parse as parseToml } from "smol-toml";
import type { Fields } from "../../../conventions/documents.ts";
import { orElse } from "../../../domain/errors/or-else.ts";
import { languageOf } from "../../../syntax/languages/index.ts";
import type { Node } from "../../../syntax/node.ts";
import { constantOf, dottedName } from "../../../syntax/origin.ts";
import { parse } from "../../../syntax/parse.ts";
import { lookUp } from "../../../syntax/scope.ts";
import { argumentsOf, bare, is, lastName } from "../../../syntax/shapes.ts";
import { plainJson } from "../../../text/json.ts";

/** `[coverage:report]` lies under `coverage`, and `[mypy-a.b]` is an override for that module, as in TOML. */
function fromIni(text: string): Fields {
  const tools = new Map<string, Fields[]>();
  for (const section of text.replace(/^\s*[#;].*|[ \t]+#.*/gm, "").split(/^(?=\[)/m)) {
    const [, tool = "", module] = /^\[(?:tool:)?(\w+)(?:-(.*)\])?/.exec(section) ?? [];
    const entries = [...section.matchAll(/^([\w-]+)[ \t]*[=:](.*(?:\n+[ \t].*)*)/gm)];
    const values = Object.fromEntries(entries.map(([, key, value]) => [key, value?.trim()]));
    tools.set(tool, [...(tools.get(tool) ?? []), module ? { ...values, module: module.split(/\s*,\s*/) } : values]);
  }
  return Object.fromEntries([...tools].map(([tool, sections]) => [tool, { ...sections }]));
}

/** The literal parts of an expression. What is imported or computed stands as a preset of that name. */
function literal(start: Node | undefined, steps = 30): unknown {
  if (!start || steps === 0) return null;
  const node = bare(start);
  const inner = (part: Node | undefined): unknown => literal(part, steps - 1);
  if (is.number(node) || is.boolean(node)) return node.text;
  if (is.string(node)) return constantOf(node) ?? null;
  if (node.type === "spread_element") return inner(node.parts[0]);
  if (node.type === "array") return node.parts.flatMap(inner);
  if (is.function(node)) return inner(node.get("body")?.find(is.return).at(-1)?.parts[0] ?? node.get("body"));
  if (node.type === "object") {
    const entries = node.parts.flatMap((part): [string, unknown][] => {
      const key = part.get("key") ?? part;
      if (part.type === "spread_element") return Object.entries(Object(inner(part)));
      return [[constantOf(is.string(key) ? key : undefined) ?? key.text, inner(part.get("value") ?? part)]];
    });
    const presets = entries.flatMap(([key, value]) => (key === "extends" ? value : []));
    return { ...Object.fromEntries(entries), extends: presets };
  }
  const binding = is.name(node) ? lookUp(node).at(-1) : undefined;
  if (binding?.kind === "value" && !dottedName(node)) return inner(binding.value);
  if (!is.call(node) || node.parts[0]?.text === "require") return { extends: dottedName(node) };
  const given = argumentsOf(node).flatMap(inner);
  if (lastName(node) === "globalIgnores") return { ignores: given };
  if (lastName(node) === "extends") return { extends: given };
  return /config$/i.test(lastName(node)) ? given : [{ extends: dottedName(node.parts[0]) }, ...given];
}

/** A settings file as data, whatever its format. Undefined if it is broken. */
export async function dataOf(path: string, written: string): Promise<unknown> {
  const text = written.replace(/^\uFEFF|\r/g, "");
  if (path.endsWith("ignore")) return { ignores: text.split("\n").filter((line) => /^[^#\s]/.test(line)) };
  if (languageOf(path)) {
    const isExport = ({ text }: Node): boolean => /^(export default|module\.exports\s*=)/.test(text);
    const statement = (await parse(path, text))?.root.parts.findLast(isExport);
    return statement && literal(statement.get("value") ?? statement.parts[0]?.get("right"));
  }
  if (path.endsWith(".toml")) return orElse(() => parseToml(text), undefined);
  if (/\.(ini|cfg)$|(flake8|pylintrc|coveragerc)$/.test(path)) return fromIni(text);
  return orElse(() => JSON.parse(plainJson(text)), undefined) ?? orElse(() => loadAll(text)[0], undefined);
}
