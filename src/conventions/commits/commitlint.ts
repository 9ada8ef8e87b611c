import { loadAll } from "js-yaml";
import type { SubjectStyle } from "../../domain/outputs/history.ts";
import { TYPES } from "../../text/commits.ts";
import { type Documents, dig, type Fields, fieldsOf, itemsOf, stringsOf } from "../documents.ts";

export const COMMITLINT_FILE =
  /^(\.config\/|\.github\/)?(\.?commitlintrc(\.(json|ya?ml|[cm]?[jt]s))?|commitlint\.config\.[cm]?[jt]s)$/;

export const CAPITALISED = ["sentence-case", "start-case", "pascal-case", "upper-case"];
const SHARED = { "subject-case": [2, "never", CAPITALISED], "type-empty": [2, "never"] };
const PRESETS: [name: RegExp, rules: Fields][] = [
  [/conventional/, { ...SHARED, "type-enum": [2, "always", TYPES], "header-max-length": [2, "always", 100] }],
  [
    /angular/,
    {
      ...SHARED,
      "type-enum": [2, "always", TYPES.filter((type) => type !== "chore")],
      "header-max-length": [2, "always", 72],
    },
  ],
];

export interface Commitlint {
  path: string;
  rules: Fields;
}

/** Its settings, as far as they can be told without running them. */
export function commitlintIn(documents: Documents): Commitlint | undefined {
  const inManifest =
    documents.text("package.json").includes("commitlint") && dig(documents.data("package.json"), "commitlint");
  const path = inManifest ? "package.json" : documents.find(COMMITLINT_FILE)[0];
  if (!path) return undefined;
  const settings = inManifest || (/\.[cm]?[jt]s$/.test(path) ? literalsIn(documents.text(path)) : documents.data(path));
  const extended = stringsOf([dig(settings, "extends")].flat());
  const presets = extended.map((name) => PRESETS.find(([known]) => known.test(name))?.[1]);
  return { path, rules: Object.assign({}, ...presets, fieldsOf(dig(settings, "rules"))) };
}

/** The presets and the rules that a script writes out. A list of literals reads the same as YAML. */
function literalsIn(script: string): Fields {
  const text = script
    .replace(/(^|\s)(\/\/.*|\/\*[\s\S]*?\*\/)/g, "$1")
    .replace(/\b\w+\.(Disabled|Warning|Error)\b/g, (_, level) => `${["Disabled", "Warning", "Error"].indexOf(level)}`);
  const written = [...text.matchAll(/["']([a-z]+(?:-[a-z]+)+)["']\s*:\s*(\[(?:[^[\]]|\[[^[\]]*\])*\]|\S)/g)];
  const rules = written.map(([, name, list = ""]) => {
    const isLiteral = /^\[[\d\s,[\]]*\]$/.test(list.replace(/"[^"]*"|'[^']*'/g, ""));
    try {
      return [name, isLiteral ? loadAll(list.replace(/\s+/g, " "))[0] : undefined];
    } catch {
      return [name, undefined];
    }
  });
  return { extends: text.match(/(?<=["'`])[@\w/-]*config-[\w-]+/g), rules: Object.fromEntries(rules) };
}

/** What a rule demands, if breaking it is an error. */
function ruleOf(rules: Fields, name: string, when: "always" | "never"): { value: unknown } | undefined {
  const [level, applies = "always", value] = itemsOf(rules[name]);
  return level === 2 && applies === when ? { value } : undefined;
}

/** What the rules settle. Undefined if they do not ask for a type. */
export function styleOfCommitlint({ path, rules }: Commitlint): Partial<SubjectStyle> | undefined {
  const listed = (name: string, when: "always" | "never" = "always"): string[] => {
    const { value } = ruleOf(rules, name, when) ?? {};
    return stringsOf([dig(value, "scopes") ?? value].flat());
  };
  const [types, scopes, cases] = [listed("type-enum"), listed("scope-enum"), listed("subject-case")];
  if (types.length === 0 && !ruleOf(rules, "type-empty", "never")) return undefined;
  const maxLength = ruleOf(rules, "header-max-length", "always")?.value;
  const [caseRule] = (["always", "never"] as const)
    .map((when) => ({ when, cases: listed("subject-case", when) }))
    .filter((rule) => rule.cases.length > 0);
  return {
    source: path,
    caseRule,
    types,
    ...(scopes.length > 0 && { scopes, onlyTheseScopes: true }),
    ...(ruleOf(rules, "scope-empty", "never") && { scope: "required" }),
    ...(ruleOf(rules, "scope-empty", "always") && { scope: "never" }),
    ...(listed("subject-case", "never").includes("sentence-case") && { letters: "lower" }),
    ...(cases.includes("sentence-case") && { letters: "upper" }),
    ...(cases.some((name) => /^lower-?case$/.test(name)) && { letters: "all-lower" }),
    ...(typeof maxLength === "number" && { maxLength }),
    fullStop: ruleOf(rules, "subject-full-stop", "always") && true,
  };
}

export function commitlintSignsOff({ rules }: Commitlint): boolean {
  const trailer = ruleOf(rules, "trailer-exists", "always")?.value;
  return ruleOf(rules, "signed-off-by", "always") !== undefined || /^signed-off-by/i.test(`${trailer}`);
}

/** The errors in commitlint's report that other words would mend. */
export function refusalsIn(report: string): string[] {
  const errors = [...report.matchAll(/^✖\s+(.+ \[([\w/-]+)\])\s*$/gm)];
  return errors.flatMap(([, error = "", rule = ""]) =>
    /^(type|body|footer|references|signed|trailer)-/.test(rule) ? [] : error,
  );
}
