import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { type Fields, fieldsOf } from "./documents.ts";

const FRONT_MATTER = /^---[ \t]*\n(?:(.*?)\n)??---[ \t]*(?:\n|$)/s;

/** The fields at the top of a Markdown file with LF line ends, as strings and lists of them, and the text below. */
export function frontMatter(text: string): { fields: Fields; body: string } {
  const start = text.trimStart();
  const [whole = "", yaml = ""] = FRONT_MATTER.exec(start) ?? [];
  return { fields: yaml.trim() ? fieldsIn(yaml) : {}, body: start.slice(whole.length) };
}

function fieldsIn(yaml: string): Fields {
  try {
    return fieldsOf(load(yaml, { schema: FAILSAFE_SCHEMA }));
  } catch {
    // An unquoted colon or a glob that begins with a star is common, and other agents accept both.
    const entries = [...yaml.matchAll(/^([\w-]+):(.*)((?:\n[ \t]*- .*)*)/gm)];
    return Object.fromEntries(
      entries.map(([, key, value = "", items]) => [
        key,
        items ? items.split(/\n[ \t]*- /).slice(1) : value.trim().replace(/^(["'])([^"']*)\1$/, "$2"),
      ]),
    );
  }
}
