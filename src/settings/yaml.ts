import { FAILSAFE_SCHEMA, loadAll, mergeTag, nullCoreTag, YAMLException } from "js-yaml";
import { Problem } from "../domain/errors/problem.ts";

const MAX_BYTES = 64 * 1024;
const MAX_VALUES = 20_000;
const MAX_DEPTH = 20;

// Scalars stay text until the schema says otherwise, so `test: true` is a command and `PYTHON: 3.10` keeps its zero.
const AS_TEXT = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

/** The file's one document, of bounded size, with every scalar as text or null. */
export function readYaml(text: string, path: string): unknown {
  if (Buffer.byteLength(text) > MAX_BYTES) {
    throw new Problem("settings", `${path} is over 64 KB.`, "Keep only the settings that you change.");
  }
  const documents = parse(withPlainKeys(text), path).filter((document) => document !== null);
  if (documents.length > 1) {
    throw new Problem("settings", `${path} holds several YAML documents.`, "Remove the --- between them.");
  }
  checkExpandedSize(documents[0], path);
  return documents[0] ?? null;
}

/** Mends the full-width colons and spaces that an input method puts around keys. Values stay as they are. */
function withPlainKeys(text: string): string {
  // The indentation of the key whose value may go on in the lines below it.
  let valueOwner = Number.POSITIVE_INFINITY;
  const lines = text.replace(/^\ufeff/, "").split(/\r\n?|\n/);
  const mended = lines.map((line) => {
    const indent = line.search(/\S/);
    if (indent < 0 || indent > valueOwner || line[indent] === "#") return line;
    const [head, key, separator = ""] = /^\s*([\w.\-ａ-ｚＡ-Ｚ]+) *(：\s*|:\s+|:$)/.exec(line) ?? [];
    if (!head) return line;
    const value = line.slice(head.length);
    const isCommand = /^(setup|test|lint|types|build|run)$/i.test(`${key}`);
    valueOwner = isCommand || /^[^#&]/.test(value) ? indent : Number.POSITIVE_INFINITY;
    return `${line.slice(0, indent).replace(/[\u00a0\u3000]/g, " ")}${key}:${separator.length > 1 || value ? " " : ""}${value}`;
  });
  return mended.join("\n");
}

function parse(text: string, path: string): unknown[] {
  try {
    return loadAll(text, { schema: AS_TEXT });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = error.mark ? `, line ${error.mark.line + 1}` : "";
    const source = text.split("\n")[error.mark?.line ?? -1]?.trim().slice(0, 80);
    const fix = error.reason.includes("duplicate")
      ? "Keep one of the two."
      : 'Indent with spaces, and put quotes around a value that holds ": " or starts with a symbol.';
    throw new Problem("settings", `${path}${line}: ${error.reason}${source ? ` (${source})` : ""}.`, fix);
  }
}

/** Aliases of aliases make a small file stand for an enormous or endless one. */
function checkExpandedSize(document: unknown, path: string): void {
  let values = 0;
  function visit(value: unknown, depth: number): void {
    values += typeof value === "string" ? 1 + value.length / 100 : 1;
    if (values > MAX_VALUES || depth > MAX_DEPTH) {
      const message = `${path} is too large or too deep once its aliases are expanded.`;
      throw new Problem("settings", message, "Write the values out instead of nesting aliases.");
    }
    if (typeof value === "object" && value) for (const child of Object.values(value)) visit(child, depth + 1);
  }
  visit(document, 0);
}
