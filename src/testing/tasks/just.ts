import { posix } from "node:path";
import { asWord, isAssignment, unquote } from "../script.ts";
import { fileIn } from "./shared.ts";
import type { ScriptCall, TaskRunner } from "./task-runner.ts";

interface Recipe {
  name: string;
  attributes: string;
  parameters: { name: string; isRest: boolean; isExported: boolean; fallback?: string }[];
  needs: string;
  body: string;
}

const RECIPE =
  /^((?:\[.*\]\n|#.*\n)*)@?([\w-]+)((?:[ \t]+[*+$]*[\w-]+(?:=(?:"[^"]*"|'[^']*'|[^\s:]+))?)*)[ \t]*:(?!=)(.*)((?:\n+[ \t].*)*)/gm;
const PARAMETER = /([*+$]*)([\w-]+)(?:=("[^"]*"|'[^']*'|\S+))?/g;
const VARIABLE = /^(export[ \t]+)?([\w-]+)[ \t]*:=[ \t]*(.*)/gm;
const LITERAL = /^(?:"([^"\\]*)"|'([^']*)')\s*(?:#.*)?$/;
const CHANGES_ALL =
  /^(import\b|set (?!(windows-\S+|quiet|ignore-comments|unstable|dotenv-load|allow-\S+)\b|shell := \[["'](ba)?sh))/m;
const PLAIN_ATTRIBUTE = /^(#|\[(group|doc|private|unix|linux|macos|default|no-exit-message|working-directory)\b|$)/;

const literal = (text = ""): string | undefined => LITERAL.exec(text)?.slice(1).join("");

function recipesIn(text: string): Recipe[] {
  return [...text.matchAll(RECIPE)]
    .map(([, attributes = "", name = "", parameters = "", needs = "", body = ""]) => ({
      name,
      attributes,
      parameters: [...parameters.matchAll(PARAMETER)].map(([, marks = "", name = "", fallback]) => ({
        name,
        isRest: /[*+]/.test(marks),
        isExported: marks.includes("$"),
        fallback: fallback === undefined && marks.includes("*") ? "" : literal(fallback),
      })),
      needs: needs.replace(/#.*/, ""),
      body,
    }))
    .filter(({ attributes }) => !/^\[(windows|macos)/m.test(attributes) || /^\[.*(linux|unix)/m.test(attributes));
}

export const just: TaskRunner = {
  program: /^just$/,
  files: ["justfile", "Justfile", ".justfile"],

  follow({ words, dir, view }) {
    const found = fileIn(view, dir, just.files);
    if (!found) return null;
    const { text, file } = found;
    const recipes = recipesIn(text);
    const declared = [...text.matchAll(VARIABLE)];
    const rest = words.map(unquote);
    const variables = new Map(declared.map(([, , name, value]) => [`${name}`, literal(value)]));
    while (isAssignment(`${rest[0]}`)) variables.set(...(`${rest.shift()}`.split(/=(.*)/s, 2) as [string, string]));
    const named = (name = ""): Recipe | undefined => {
      const alias = [...text.matchAll(/^alias +(\S+) *:= *(\S+)/gm)].find(([, own]) => own === name)?.[2];
      return recipes.find((recipe) => recipe.name === (alias ?? name));
    };

    let isRough = CHANGES_ALL.test(text) || (/^set dotenv-load/m.test(text) && view.files.has(posix.join(dir, ".env")));
    function known(value: string | undefined): string {
      isRough ||= value === undefined;
      return value ?? "";
    }
    const done = new Set<Recipe>();
    /** Takes the recipe's arguments from the front of `given`. */
    function callsOf(recipe: Recipe | undefined, given: string[]): ScriptCall[] {
      isRough ||= !recipe?.attributes.split("\n").every((line) => PLAIN_ATTRIBUTE.test(line));
      if (!recipe || done.has(recipe)) return [];
      done.add(recipe);
      const scope = new Map(variables);
      for (const { name, isRest, fallback } of recipe.parameters)
        scope.set(name, given.length > 0 ? given.splice(0, isRest ? given.length : 1).join(" ") : fallback);
      const evaluate = (source: string): string => known(literal(source) ?? scope.get(source));
      const [before = [], after = []] = recipe.needs.split("&&").map((list) =>
        [...list.matchAll(/\(([^)]*)\)|[\w-]+/g)].flatMap(([word, call]) => {
          const [name, ...values] = (call ?? word).match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
          return callsOf(named(name), values.map(evaluate));
        }),
      );
      const exported = [
        ...declared.flatMap(([, isExported, name]) => (isExported ? `${name}` : [])),
        ...recipe.parameters.flatMap(({ name, isExported }) => (isExported ? name : [])),
      ];
      const body = recipe.body.replace(/\{\{\s*(.*?)\s*\}\}/g, (_, source) => evaluate(source)).trim();
      // A script is run by its own interpreter, as one text.
      isRough ||= body.startsWith("#!");
      const lines = body
        .replace(/[ \t]*\\\n\s*/g, " ")
        .split(/\n\s*/)
        .filter(Boolean)
        .map((line) => line.replace(/^@?-@?(.*)/, "$1 || true").replace(/^@/, ""));
      const folder = posix.join(dir, /^\[working-directory\W+([^"']+)/m.exec(recipe.attributes)?.[1] ?? ".");
      const texts = [...exported.map((name) => `export ${name}=${asWord(known(scope.get(name)))}`), ...lines];
      return [...before, { name: recipe.name, dir: folder, texts }, ...after];
    }
    if (rest.length === 0)
      rest.push(`${(recipes.find(({ attributes }) => /^\[default\]/m.test(attributes)) ?? recipes[0])?.name}`);
    const calls: ScriptCall[] = [];
    while (rest.length > 0) {
      const recipe = named(rest.shift());
      if (!recipe) return null;
      calls.push(...callsOf(recipe, rest));
    }
    return { calls, isRough, file };
  },
};
