import { posix } from "node:path";
import { loadAll } from "js-yaml";
import { parse as parseToml } from "smol-toml";
import type { Unread } from "../domain/outputs/history.ts";
import { firstLine } from "../text/wording.ts";

export type Fields = Record<string, unknown>;

/** What lies at the end of the keys, in data of any shape. */
export function dig(value: unknown, ...keys: (string | number)[]): unknown {
  return keys.reduce((at, key) => (typeof at === "object" && at ? (at as Fields)[key] : undefined), value);
}

export const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const stringsOf = (value: unknown): string[] => itemsOf(value).filter((item) => typeof item === "string");

/** The settings files of a repository's tools, with a note of each that could not be read. */
export class Documents {
  readonly unread: Unread[] = [];

  constructor(
    /** Every file of the tree. */
    readonly paths: string[],
    private readonly texts: ReadonlyMap<string, string>,
  ) {}

  /** Of the files whose text is here. */
  find(name: RegExp): string[] {
    return [...this.texts.keys()].filter((path) => name.test(path));
  }

  text(path: string): string {
    return (this.texts.get(path) ?? "").replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  }

  /** JSON, TOML or else YAML. Undefined for a file that is absent or broken. */
  data(path: string): unknown {
    if (!this.texts.has(path)) return undefined;
    const [text, extension] = [this.text(path), posix.extname(path)];
    try {
      if (extension === ".toml") return parseToml(text);
      return extension === ".json" || text.startsWith("{") ? parseJson(text, extension) : loadAll(text)[0];
    } catch (error) {
      this.note(path, firstLine((error as Error).message));
      return undefined;
    }
  }

  note(path: string, reason: string): void {
    if (!this.unread.some((file) => file.path === path)) this.unread.push({ path, reason });
  }
}

function parseJson(text: string, extension: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (extension === ".json") throw error;
    return loadAll(text)[0];
  }
}
