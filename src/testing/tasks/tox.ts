import { posix } from "node:path";
import { valuesOf } from "../runners/shared/flags.ts";
import { asWord } from "../script.ts";
import { aroundDashes, groupOf } from "./shared.ts";
import type { Invocation, ScriptCall, TaskRunner } from "./task-runner.ts";
import { listOf, type ToxSettings, toxSettings } from "./tox-settings.ts";

const FOR_PYTHON = /(^|-)(py(py)?[\d.]*t?|3\.\d+t?)(-|$)/;
const UNUSUAL = /pypy|\dt(-|$)|main|master|dev|nightly|min|lowest|oldest|stress|mypy|lint|typ|docs/;
const SUBSTITUTION = /(?<![\\$])\{([^{}]*)\}/g;
const NEEDLESS_FLAG =
  /^(-[vqrp]+|--(skip-(missing-interpreters|pkg-install)|colored|parallel\S*|recreate|installpkg)(=.*)?|-[ef].*)$/;

/** Those that are not for a version of Python, and one that is: the newest usual one that fits the job's variables. */
function chooseFrom(names: string[], env: Invocation["env"]): string[] {
  const fit = (name: string): number => name.split("-").filter((factor) => Object.values(env).includes(factor)).length;
  const version = (name: string): number => Number(FOR_PYTHON.exec(name)?.[2]?.replace(/\D/g, ""));
  const [best] = names
    .filter((name) => FOR_PYTHON.test(name))
    .sort((a, b) => Number(UNUSUAL.test(a)) - Number(UNUSUAL.test(b)) || fit(b) - fit(a) || version(b) - version(a));
  return names.filter((name) => name === best || !FOR_PYTHON.test(name));
}

/** Null for a substitution that only tox can make. */
function textsOf(
  name: string,
  settings: ToxSettings,
  passed: string[],
  { env, dir, view }: Invocation,
): string[] | null {
  let isKnown = true;
  const [folder = "."] = settings
    .linesOf(name, "changedir")
    .map((path) => path.replace(/^\{tox_?(inidir|root)\}(\{\/\}|\/)?/, "./"));
  const fill = (line: string, top: string): string => {
    const values: Record<string, string> = {
      toxinidir: top,
      toxroot: top,
      envpython: "python",
      envname: name,
      "/": "/",
      ":": "\uE001",
    };
    const filled = line.replace(SUBSTITUTION, (_, inner: string) => {
      const [key = "", first = "", ...others] = inner.split(":");
      if (key === "posargs") return passed.length > 0 ? passed.join(" ") : [first, ...others].join(":");
      if (key === "env") return env[first] ?? `$\uE002${first}:-${others.join(":")}\uE003`;
      const value = /^(env_?(tmp_?|log_?)?dir|temp_dir|(tox)?work_?dir)$/.test(key)
        ? `/tmp/tox-${key}`
        : values[inner.replaceAll("_", "")];
      isKnown &&= value !== undefined;
      return value ?? "";
    });
    return filled === line
      ? line.replaceAll("\uE001", ":").replaceAll("\uE002", "{").replaceAll("\uE003", "}")
      : fill(filled, top);
  };
  const lines = (key: string, top = "."): string[] => settings.linesOf(name, key).map((line) => fill(line, top));
  const extras = lines("extras").flatMap(listOf);
  const wanted = [
    ...lines("deps").map((line) =>
      line.replace(/^(-[rce] ?|--[\w-]+[ =]?)?(.*)/, (_, flag = "", rest) => `${flag}${rest && asWord(rest)}`),
    ),
    ...lines("dependencygroups")
      .flatMap(listOf)
      .flatMap((group) => groupOf(view, dir, group))
      .map(asWord),
    ...(extras.length > 0 ? [`-e ${asWord(`.[${extras}]`)}`] : []),
  ];
  const variables = lines("setenv", "$PWD").flatMap((line) => {
    const [, variable, value = ""] = /^(\w+)\s*=\s*(.*)/.exec(line) ?? [];
    isKnown &&= variable !== undefined;
    // The project's own source is on the path already.
    return variable
      ? `${variable}="${value.replaceAll('"', '\\"')}${variable === "PYTHONPATH" ? ":$PYTHONPATH" : ""}"`
      : [];
  });
  const start = [
    ...(variables.length > 0 ? [`export ${variables.join(" ")}`] : []),
    ...(folder === "." ? [] : [`cd ${asWord(fill(folder, "."))}`]),
  ];
  const commands = ["commandspre", "commands"].flatMap((key) =>
    lines(key, posix.relative(posix.join("/top", folder), "/top") || "."),
  );
  const texts = commands.map((command) =>
    // tox starts no shell, so these are plain characters to it.
    [
      ...start,
      command
        .replace(/"[^"]*"|'[^']*'|\$\{[^}]*\}|[<>|;&()*]/g, (part) => (part.length > 1 ? part : `\\${part}`))
        .replace(/^-\s*(.*)/, "$1 || true")
        .trim(),
    ].join(" && "),
  );
  return isKnown && !folder.includes("{")
    ? [...(wanted.length > 0 ? [`python -m pip install ${wanted.join(" ")}`] : []), ...texts]
    : null;
}

export const tox: TaskRunner = {
  program: /^tox$/,
  files: ["tox.ini", "tox.toml"],

  follow(invocation) {
    const { words, env, dir, view } = invocation;
    const settings = toxSettings(view, dir);
    if (!settings) return null;
    const [own, passed] = aroundDashes(words);
    const named = [
      ...valuesOf(
        own.flatMap((word) => word.split(/(?<=^-e)(?=.)/)),
        /^-e$/,
      ),
      env.TOXENV ?? env.TOX_ENV ?? "",
    ].flatMap(listOf);
    const factors = valuesOf(own, /^-f$/).flatMap((list) => list.split("-"));
    const listed = settings.environments.filter((name) =>
      factors.every((factor) => name.split("-").includes(factor) || /^(py|\d)/.test(factor)),
    );
    const forPython = listed.filter((name) => FOR_PYTHON.test(name));
    const names = chooseFrom([named, forPython, listed].find((list) => list.length > 0) ?? ["py"], env);
    const all = names.map((name) => textsOf(name, settings, passed, invocation));
    const calls = names.map(
      (name, index): ScriptCall => ({ name, dir, texts: all[index] ?? settings.linesOf(name, "commands") }),
    );
    if (own.includes("--notest")) return { calls: [], isIsolated: true };
    const isRough = all.includes(null) || own.some((word) => word.startsWith("-") && !NEEDLESS_FLAG.test(word));
    return { calls, isRough, file: settings.file, isIsolated: true };
  },
};
