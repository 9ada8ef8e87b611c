import { posix } from "node:path";
import { valuesOf } from "../runners/shared/flags.ts";
import { isAssignment, unquote, withoutFlags } from "../script.ts";
import { fileIn } from "./shared.ts";
import type { ScriptCall, TaskRunner } from "./task-runner.ts";

interface Rule {
  needs: string[];
  lines: string[];
  isRough?: boolean;
}

interface Makefile {
  /** Null for one that is set under a condition or by a command. */
  variables: Map<string, string | null>;
  exported: string[];
  rules: Map<string, Rule>;
  isRough: boolean;
}

const ASSIGNMENT = /^(export\s+|override\s+)?([\w.-]+)\s*([:?+!]*)=\s*(.*)/;
const RULE = /^((?:\$[({][^)}]*[)}]|[^:=])+)::?([^;]*)(?:;(.*))?/;
const CHANGES_ALL =
  /^(export\s*$|\.ONESHELL|\.EXPORT_ALL_VARIABLES|\.RECIPEPREFIX|\.SECONDEXPANSION|\$[({](eval|call|foreach))/;
const REFERENCE = /\$(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|\{((?:[^{}]|\{[^{}]*\})*)\}|(.))/g;
const BUILT_IN = { MAKE: "make", CURDIR: "$$PWD", RM: "rm -f", CC: "cc", CXX: "c++" };
/** Stands for what only make can work out. */
const UNKNOWN = "\0";

/** A variable that the file does not set comes from the environment, as it does in a shell. */
function expand(text: string, variables: Makefile["variables"], depth = 0): string {
  return text.replace(REFERENCE, (_, round, curly, single, at) => {
    const inner: string = round ?? curly ?? single;
    if (single === "$") return "$";
    if (depth > 10) return UNKNOWN;
    if (/^(info|warning) /.test(inner)) return "";
    const name = expand(inner, variables, depth + 1);
    const value = variables.get(name);
    if (typeof value === "string") return expand(value, variables, depth + 1);
    const isQuoted = text.slice(0, at).split("'").length % 2 === 0;
    if (value === null || isQuoted) return UNKNOWN;
    if (name.startsWith("shell ")) return `$(${name.slice("shell ".length)})`;
    return /^[A-Za-z_]\w*$/.test(name) ? `\${${name}}` : UNKNOWN;
  });
}

/** `given` are the variables of the command line, which the file cannot change, and `env` those that it can. */
function parse(
  text: string,
  given: Record<string, string>,
  env: Record<string, string>,
  has: (path: string) => boolean,
): Makefile {
  const variables: Makefile["variables"] = new Map(Object.entries({ ...BUILT_IN, ...env, ...given }));
  const file: Makefile = { variables, exported: Object.keys(given), rules: new Map(), isRough: false };
  const wordsOf = (list: string): string[] =>
    expand(list, variables)
      .split(/[\s|]+/)
      .filter(Boolean);
  let [current, depth]: [Rule[], number] = [[], 0];
  const lines = text.replace(/^define\s+([\w.-]+).*?^endef/gms, "$1 != ").replace(/[ \t]*\\\n\s*/g, " ");
  for (const written of lines.split("\n")) {
    const line = written.replace(/(?<!\\)#.*/, "").trim();
    const [, keyword, name, operator = "", value = ""] = ASSIGNMENT.exec(line) ?? [];
    const [, targets, needs = "", first] = RULE.exec(line) ?? [];
    if (written.startsWith("\t") && current.length > 0)
      for (const rule of current)
        Object.assign(rule, { lines: [...rule.lines, written], isRough: rule.isRough || depth > 0 });
    else if (/^(ifn?(eq|def)|else|endif)\b/.test(line))
      depth += Number(line.startsWith("if")) - Number(line === "endif");
    else if (name) {
      const old = variables.get(name);
      const now = operator === ":" ? expand(value, variables).replaceAll("$", "$$$$") : value;
      if (keyword?.startsWith("export")) file.exported.push(name);
      current = [];
      if (name in given || (operator === "?" && old !== undefined)) continue;
      const isUnknown = depth > 0 || operator === "!" || (operator === "+" && old === null);
      variables.set(name, isUnknown ? null : operator === "+" && old ? `${old} ${now}` : now);
    } else if (CHANGES_ALL.test(line) || line.startsWith("include ")) file.isRough = true;
    else if (/^[-s]include /.test(line)) file.isRough ||= wordsOf(line).slice(1).some(has);
    else if (line.startsWith("export ")) file.exported.push(...wordsOf(line).slice(1));
    else if (targets && !/^\$[({](info|warning|error) /.test(line)) {
      current = wordsOf(targets).map((target) => {
        const rule = file.rules.get(target) ?? { needs: [], lines: [] };
        // A target's own variables, and rules by pattern.
        if (/[=:]/.test(needs) || depth > 0 || target.includes("%")) rule.isRough = true;
        if (!needs.includes("=")) rule.needs.push(...wordsOf(needs));
        if (first) rule.lines.push(first);
        file.rules.set(target, rule);
        return rule;
      });
    }
  }
  return file;
}

function ruleFor({ rules }: Makefile, target: string): Rule | undefined {
  const fits = ([pattern]: [string, Rule]): boolean => {
    const [before = "", after] = pattern.split("%");
    return after !== undefined && target.startsWith(before) && target.endsWith(after);
  };
  return rules.get(target) ?? [...rules].find(fits)?.[1];
}

export const make: TaskRunner = {
  program: /^g?make$/,
  files: ["GNUmakefile", "makefile", "Makefile"],

  follow({ words, env, dir: from, view }) {
    const dir = posix.join(from, ...valuesOf(words, /^(-C|--directory)$/)).replace(/\/$/, "");
    const found = fileIn(
      view,
      dir,
      [...valuesOf(words, /^(-f|--file)$/), ...make.files].slice(0, words.includes("-f") ? 1 : undefined),
    );
    if (!found) return null;
    const rest = withoutFlags(
      words,
      /^(-[skw]|-j\S*|\d+|--(silent|jobs|keep-going|no-print-directory))$/,
      /^(-[Cf]|--(directory|file))$/,
    ).map(unquote);
    const given = Object.fromEntries(
      rest.filter(isAssignment).map((word) => word.replaceAll("$", "$$$$").split(/=(.*)/s, 2)),
    );
    const has = (path: string): boolean => view.files.has(posix.join(dir, path));
    const file = parse(found.text, given, env, has);
    const named = rest.filter((word) => !isAssignment(word) && !word.startsWith("-"));
    const usual =
      file.variables.get(".DEFAULT_GOAL") ?? [...file.rules.keys()].find((target) => !/^\.\w|%/.test(target));
    const goals = named.length > 0 ? named : [`${usual}`];
    if (!goals.every((goal) => ruleFor(file, goal))) return null;

    // A change may have added the file that hides the other.
    let isRough = file.isRough || make.files.filter(has).length > 1 || rest.some((word) => word.startsWith("-"));
    const made = new Set<string>();
    function textsOf(target: string): string[] {
      const rule = ruleFor(file, target);
      if (made.has(target) || (!rule && has(target))) return [];
      made.add(target);
      // Whether a file in the tree is out of date depends on its time.
      isRough ||= !rule || Boolean(rule.isRough) || has(target);
      const variables = new Map([...file.variables, ["@", target]]);
      const lines = (rule?.lines ?? []).map((line) => {
        const [, marks = "", text = ""] = /^([\s@+-]*)(.*)/.exec(expand(line, variables)) ?? [];
        return marks.includes("-") ? `${text} || true` : text;
      });
      return [...(rule?.needs ?? []).flatMap(textsOf), ...lines.filter(Boolean)];
    }
    const exports = file.exported.map(
      (name) => `export ${name}="${expand(`$(${name})`, file.variables).replaceAll('"', '\\"')}"`,
    );
    const calls = goals.map((name): ScriptCall => ({ name, dir, texts: [...exports, ...textsOf(name)] }));
    isRough ||= calls.some(({ texts }) => texts.join().includes(UNKNOWN));
    return {
      calls: calls.map((call) => ({ ...call, texts: call.texts.map((text) => text.replaceAll(UNKNOWN, "")) })),
      isRough,
      file: found.file,
    };
  },
};
