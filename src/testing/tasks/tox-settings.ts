import { tomlAt } from "../ecosystems/shared.ts";
import { asWord } from "../script.ts";
import type { View } from "../view.ts";
import { fileIn } from "./shared.ts";

/** tox's settings, from whichever of its formats. Keys are written without underscores, and values as lines. */
export interface ToxSettings {
  file?: string;
  environments: string[];
  linesOf(environment: string, key: string): string[];
}

/** `py3{11,12}-{a,b}` and `3.1{0-4}` as the names that they stand for. */
function namesIn(text: string): string[] {
  const [, before, options, after] = /^([^{]*)\{([^}]*)\}(.*)/.exec(text) ?? [];
  if (options === undefined) return [text];
  return options
    .split(",")
    .flatMap((option) => {
      const [, from, to] = /^(\d{1,3})-(\d{1,3})$/.exec(option.trim())?.map(Number) ?? [];
      return from === undefined
        ? option.trim()
        : Array.from({ length: Number(to) - from + 1 }, (_, index) => `${from + index}`);
    })
    .flatMap((option) => namesIn(`${before}${option}${after}`));
}

export const listOf = (text: string): string[] => (text.match(/(\{[^}]*\}|[^\s,])+/g) ?? []).flatMap(namesIn);

const plainKey = (key: string): string => key.replaceAll("_", "");

function fromIni(text: string): Omit<ToxSettings, "file"> {
  const sections = new Map<string, Map<string, string>>();
  for (const section of text.replace(/^\s*[#;].*\n?|[ \t]+#\s.*/gm, "").split(/^(?=\[)/m)) {
    const entries = [...section.matchAll(/^(\w+)[ \t]*=(.*(?:\n+[ \t].*)*)/gm)];
    const values = entries.map(([, key = "", value = ""]): [string, string] => [
      plainKey(key),
      value.replace(/\\\n\s*/g, " "),
    ]);
    for (const name of namesIn(/^\[(.*)\]/.exec(section)?.[1] ?? "")) sections.set(name, new Map(values));
  }
  const core = sections.get("tox") ?? sections.get("tox:tox");
  function linesOf(environment: string, key: string): string[] {
    const factors = environment.split("-");
    const holds = (condition: string): boolean =>
      listOf(condition).some((one) =>
        one.split("-").every((factor) => factors.includes(factor.replace("!", "")) !== factor.startsWith("!")),
      );
    const read = (value: string, depth: number): string[] =>
      value.split("\n").flatMap((written) => {
        const [, condition, rest] = /^\s*((?:[\w.!,-]|\{[\w.!, -]*\}|, )+):\s+(.*)/.exec(written) ?? [];
        const line = (condition ? (holds(condition) ? `${rest}` : "") : written).trim();
        const whole = line.replace(
          /\{\[([^\]]+)\](\w+)\}/g,
          (all, name, other) => sections.get(name)?.get(plainKey(other)) ?? all,
        );
        return whole === line || depth > 5 ? line || [] : read(whole, depth + 1);
      });
    return read(sections.get(`testenv:${environment}`)?.get(key) ?? sections.get("testenv")?.get(key) ?? "", 0);
  }
  return { environments: listOf(core?.get("envlist") ?? ""), linesOf };
}

type Table = Record<string, unknown>;

/** A value as the INI format words it. What has no such wording is marked as a substitution that is not known. */
function wordOf(value: unknown): string {
  if (typeof value !== "object" || value === null)
    return /^\{posargs/.test(`${value}`) ? `${value}` : asWord(`${value}`);
  const { replace, default: usual = [] } = value as Table;
  return replace === "posargs" ? `{posargs:${[usual].flat().map(wordOf).join(" ")}}` : "{unknown}";
}

function fromToml(settings: Table): Omit<ToxSettings, "file"> {
  const valueIn = (table: unknown, key: string): unknown =>
    Object.entries(table ?? {}).find(([name]) => plainKey(name) === key)?.[1];
  function linesOf(environment: string, key: string): string[] {
    const value =
      valueIn((settings.env as Table | undefined)?.[environment], key) ?? valueIn(settings.env_run_base, key) ?? [];
    const lineOf = (one: unknown): string =>
      Array.isArray(one) ? one.map(wordOf).join(" ") : typeof one === "object" ? "{unknown}" : `${one}`;
    if (Array.isArray(value) || typeof value !== "object") return [value].flat().map(lineOf);
    return Object.entries(value).map(([name, one]) => `${name}=${lineOf(one)}`);
  }
  return { environments: [valueIn(settings, "envlist")].flat().filter((name) => typeof name === "string"), linesOf };
}

export function toxSettings(view: View, dir: string): ToxSettings | null {
  const ini = fileIn(view, dir, ["tox.ini"]);
  if (ini) return { ...fromIni(ini.text), file: ini.file };
  const [cfg, project, own] = ["setup.cfg", "pyproject.toml", "tox.toml"].map((name) => fileIn(view, dir, [name]));
  if (cfg?.text.includes("[tox:tox]")) return fromIni(cfg.text);
  const table = (tomlAt(project?.text, "tool.tox") ??
    (own && tomlAt(`[tox]\n${own.text.replace(/^\[(\[?)(?=env)/gm, "[$1tox.")}`, "tox"))) as Table | undefined;
  if (typeof table?.legacy_tox_ini === "string")
    return fromIni(
      table.legacy_tox_ini.replace(new RegExp(`^${/^[ \t]*(?=\[)/m.exec(table.legacy_tox_ini)?.[0] ?? ""}`, "gm"), ""),
    );
  return table ? { ...fromToml(table), file: own?.file } : null;
}
