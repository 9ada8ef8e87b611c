import { fieldsOf } from "../../../conventions/documents.ts";

// Tools word their settings alike, so the words of a key say which way is stricter, whatever the tool.

export type Kind = "lint" | "types" | "coverage";

/** Where settings are written, and the folder that they govern. */
export interface Place {
  kind: Kind;
  /** The file that says it, after those that lead there. */
  files: string[];
  dir: string;
}

/** One thing that a check demands. */
export interface Setting extends Place {
  name: string;
  /** A `preset` turns many rules on. `files` says which files are checked at all. */
  form: "rule" | "preset" | "limit" | "files";
  /** Higher is stricter. */
  level: number;
  /** The patterns of the files that it holds for. Empty for all. */
  scope: string[];
  /** Of two that hold for a file, the higher or else the later one counts. */
  rank: number;
  /** It says what would hold anyway. */
  isUsual?: boolean;
  key: string;
  value: string;
}

export const [OFF, RECOMMENDED, ON] = [0, 3, 4];
/** From the loosest to the strictest. */
const LEVELS = [
  /^(0|off|false|none|allow|ignore|skip)$/i,
  /^(info(rmation)?|hint)$/i,
  /^(1|warn(ing)?|basic)$/i,
  /^(recommended|standard)$/i,
  /^(2|on|true|error|deny|strict)$/i,
  /^(all|forbid|strictest)$/i,
];
const levelOf = (word: unknown): number => LEVELS.findIndex((level) => level.test(`${word}`));

/** These are about layout, other people's code or how a tool runs. */
const NEUTRAL =
  /^(format(ters?)?|isort|assist|env|globals|(language|parser)options|plugins|comment|output|vcs|skiplibcheck|skipdefaultlibcheck|allow(js|synthetic|importing|arbitrary|umd|parallel|serial).*|ignore(deprecations|unknown)|skip(covered|empty|full)|max(same|issues).*)$/;
const LAX =
  /^(extend|perfile|extendperfile)?(ignor|exclu|disable|omit|skip|allow|suppress)|ignorepatterns$|^(nocheck|nostrict.*|exitzero|informational|implicit(optional|reexport))$/;
const STRICT =
  /^(strict|alwaysstrict|disallow|warn|check|exact|useunknown|erroronwarn|fatal|no(implicit|unused|unchecked|fallthrough|property))/;
const UMBRELLA = /^(strict|recommended|all|enableall|typecheckingmode)$/;
const SELECTS = /^(extend)?(select|enable|enableerrorcode|deny)$/;
const INCLUDES = /^(includes?|files|source|sourcepkgs|packages|collectcoveragefrom)$/;
const SCOPES = ["files", "include", "includes", "module", "path", "root"];
const FLOOR = /^(lines|branches|functions|statements|failunder|target|minimumcoverage|total|package|file)$/;
const CEILING = /^max|complexity|linelength|threshold$/;
const GENERIC = /^(enabled?|disabled|max|target|threshold|informational)$/;
const PRESET_FILLER = /^(eslint|js|plugin|configs?|flat|rules|type|checked|)$/i;

const plain = (key = ""): string => key.toLowerCase().replace(/[-_ ]/g, "");
const isScalar = (value: unknown): boolean => typeof value !== "object" && value !== undefined;
const textsOf = (value: unknown): string[] => [value].flat().filter(isScalar).map(String);
/** A list may be written as one text. Commas in braces belong to a pattern. */
const itemsOf = (value: unknown): string[] =>
  textsOf(value).flatMap((text) => text.match(/(\{[^}]*\}|[^\s,])+/g) ?? []);

type Said = Pick<Setting, "name" | "form" | "level"> & Partial<Setting>;

/** `eslint:recommended` and `js.configs.all` are one preset at two levels. */
function preset(value: string): Said {
  const words = value.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/);
  const level = Math.max(1, ...words.map(levelOf)) + (/type.?check/i.test(value) ? 0.5 : 0);
  const name = words.filter((word) => levelOf(word) < 0 && !PRESET_FILLER.test(word)).join(" ");
  return { name: `preset ${name}`, form: "preset", level, rank: level, value };
}

function patterns(name: string, items: string[], level: number): Said[] {
  const all = items.map((value): Said => {
    const own = value.startsWith("!") ? ON - level : level;
    const rank = own === OFF ? 3 : level === OFF ? 4 : 2;
    return { name, form: "files", level: own, scope: [value.replace(/^!+/, "")], rank, value };
  });
  const leavesOut = level === ON && all.some((one) => one.level === ON);
  return leavesOut ? [{ name, form: "files", level: OFF, rank: 0 }, ...all] : all;
}

/** What a key says with a plain value, or a list of them. */
function said(path: string[], value: unknown, kind: Kind): Said[] {
  const keys = path.map(plain);
  const key = keys.at(-1) ?? "";
  const name = GENERIC.test(key) ? keys.slice(-3).join(" ") : key;
  const [first = ""] = textsOf(value);
  const [level, number] = [levelOf(first), /^[\d.]+%?$/.test(first) ? Number.parseFloat(first) : undefined];
  const rules = (to: number): Said[] =>
    itemsOf(value).map((item) =>
      /^(all|warnings)$/i.test(item) && to === ON
        ? { name: item.toLowerCase(), form: "preset", level: to, value: item }
        : { name: item, form: "rule", level: to, value: item },
    );
  if (key === "extends") return textsOf(value).filter(Boolean).map(preset);
  if (level >= 0 && (UMBRELLA.test(key) || (key === "default" && kind === "lint")))
    return [{ name: key, form: "preset", level, isUsual: level === OFF && /strict|all/.test(key) }];
  if (level >= 0 && keys.slice(0, -1).some((one) => /^(rules|lints|categories)$/.test(one)) && !LAX.test(key)) {
    const most = /max|complexity/i.test(key) && /\d+/.exec(JSON.stringify([value].flat().slice(1)))?.[0];
    const limit: Said[] = most ? [{ name: `${key} max`, form: "limit", level: -most, value: most, isUsual: true }] : [];
    return [{ name: key, form: "rule", level, value: first }, ...limit];
  }
  if (number !== undefined) {
    if (kind === "coverage" && FLOOR.test(key)) return [{ name, form: "limit", level: number }];
    const isCeiling = CEILING.test(key) && number >= 0;
    return isCeiling ? [{ name, form: "limit", level: -number, isUsual: /linelength|threshold/.test(key) }] : [];
  }
  if (level >= 0 && isScalar(value) && !/^all$/i.test(first)) {
    if (kind === "coverage" && key === "ignoreerrors") return [];
    if (LAX.test(key)) return [{ name, form: "rule", level: level === OFF ? ON : OFF, isUsual: level === OFF }];
    if (STRICT.test(key)) return [{ name, form: "rule", level, isUsual: level === OFF }];
    const isLevel = /^(enabled|followimports|project|patch)$/.test(key) || (kind === "types" && /^report/.test(key));
    return isLevel ? [{ name, form: "rule", level, isUsual: level > OFF && GENERIC.test(key) }] : [];
  }
  if (SELECTS.test(key)) return rules(ON);
  if (INCLUDES.test(key)) return patterns("files", itemsOf(value), ON);
  if (!keys.some((one) => LAX.test(one)) || /^(text|source|presets|generated)$/.test(key)) return [];
  // These match lines of code, so their spaces part nothing. One that would match any path hides any line too.
  if (/^exclude(lines|also)$/.test(key))
    return patterns(
      "files",
      textsOf(value).flatMap((text) => text.match(/\S.*/g) ?? []),
      OFF,
    );
  const isRules = /^(disable|linters$|allow$)/.test(key) || itemsOf(value).every((item) => /^[A-Z]+\d*$/.test(item));
  if (isRules) return rules(OFF);
  // RuboCop lists files under each of its rules.
  return patterns(keys.find((one) => one.includes("/")) ?? "files", itemsOf(value), OFF);
}

/** All that the data demands or lets pass. */
export function settingsIn(value: unknown, place: Place, path: string[] = [], scope: string[] = []): Setting[] {
  const key = path.at(-1) ?? "";
  if (NEUTRAL.test(plain(key)) || path.length > 12) return [];
  if (typeof value === "string" && value.includes(":") && /per.file.ignores$/.test(key)) {
    const pairs = [...value.matchAll(/(\S+):((?:[\s,]*[A-Z]+\d*(?![\w./*]))+)/g)];
    return settingsIn(Object.fromEntries(pairs.map(([, files, rules]) => [files, rules])), place, path, scope);
  }
  const items = [value].flat();
  const own = textsOf(value).length === 0 ? [] : said(path, value, place.kind);
  const usual = { ...place, scope, rank: scope.length > 0 ? 2 : 1, key, value: textsOf(value).join(", ") };
  // What follows a rule's level are its options.
  const tables = isScalar(items[0]) && key !== "extends" ? [] : items.filter((item) => !isScalar(item));
  const below = tables.flatMap((item) => {
    const { level, ...fields } = fieldsOf(item);
    if (level) return settingsIn([level, fields], place, path, scope);
    const isOverride = Array.isArray(value) || Array.isArray(fields.module);
    const scopes = isOverride ? SCOPES.filter((name) => textsOf(fields[name]).length > 0) : [];
    const excepted = isOverride && "rules" in fields ? ["ignores", "excludedFiles"] : [];
    const narrowed = [
      ...scopes.flatMap((name) => textsOf(fields[name])),
      ...excepted.flatMap((name) => textsOf(fields[name]).map((pattern) => `!${pattern}`)),
    ];
    return Object.entries(fields).flatMap(([name, inner]) => {
      if (scopes.includes(name) || excepted.includes(name)) return [];
      const isPattern = /per.file.ignores$/.test(key) || /\*|^\.\//.test(name);
      if (isPattern) return settingsIn(inner, place, path, name.split(","));
      return settingsIn(inner, place, [...path, name], narrowed.length > 0 ? narrowed : scope);
    });
  });
  return [...own.map((one) => ({ ...usual, ...one })), ...below];
}
