import { posix } from "node:path";
import type { View } from "../../view.ts";
import { boundsOf } from "../adding.ts";
import { tomlAt } from "../shared.ts";

// What a Python project's files say that it and its tests need, as the requirements that pip reads.

type Sets = Map<string, string[]>;

export interface Needs {
  /** What the project cannot run without. */
  own: string[];
  /** The extras, dependency groups and requirements files that the tests need, by name. */
  extras: Sets;
  groups: Sets;
  lists: Sets;
  /** What tox, Hatch or Pipenv would install for them. */
  others: string[];
}

const TESTS = /^((unit|py)[-_]?)?(tests?|testing)$/;
const DEVELOPMENT = /^dev(el|elop|elopment)?$/;
const MAIN = /^(|base|common|main)$/;
/** What is left of such a path, without the words for requirements, says what it is for. */
const LIST = /^([\w-]+\/)?([\w-]+[-_.])?req(uirement)?s([-_./][\w-]+)?\.txt$/;

export const strings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((one) => typeof one === "string") : [];
export const entriesAt = (text: string | undefined, path: string): [string, unknown][] =>
  Object.entries(tomlAt(text, path) ?? {});

export const normal = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");
export const nameIn = (requirement: string): string => normal(/^\w[\w.-]*/.exec(requirement)?.[0] ?? "");

/** A name with a version of a plan, Poetry or Pipenv. */
export function requirementOf(name: string, version: string): string {
  if (/^([<>]|[=!~]=)[^|^]*$/.test(version)) return name + version;
  const bounds = /^[~^v]?\d[\w.*+-]*$/.test(version) ? boundsOf(version) : null;
  if (!bounds) return name;
  return bounds.below ? `${name}>=${bounds.least},<${bounds.below}` : `${name}==${bounds.least}`;
}

/** A table of Poetry or Pipenv, less what is optional, conditional or not from an index. */
function fromTable(table: unknown): string[] {
  return Object.entries(table ?? {}).flatMap(([name, value]) => {
    const { version, extras, index: _, ...rest } = typeof value === "string" ? { version: value } : value;
    if (name === "python" || typeof version !== "string" || Object.keys(rest).length > 0) return [];
    return requirementOf(strings(extras).length > 0 ? `${name}[${extras}]` : name, version);
  });
}

const linesOf = (text: string): string[] =>
  text.split("\n").flatMap((line) => line.replace(/(^|\s)#.*|\\\s*$/g, "").trim() || []);

/** The lines of each option in one section of an INI file. */
function iniOptions(text: string | undefined, section: string): Sets {
  const body = text?.split(/^(?=\[)/m).find((part) => part.startsWith(`[${section}]`)) ?? "";
  const options = body.replace(/\r|^[#;].*/gm, "").matchAll(/^([\w.-]+)[ \t]*=(.*(?:\n(?:[ \t].*|$))*)/gm);
  return new Map([...options].map(([, name = "", value = ""]) => [name, linesOf(value)]));
}

function extrasOf(text: (name: string) => string | undefined): Sets {
  const pyproject = text("pyproject.toml");
  // Only an install can read a setup.py, so these are just names.
  const inCode = /\bextras?_requires?\b/i.test(text("setup.py") ?? "")
    ? [...`${text("setup.py")}`.matchAll(/["'](\w+)["']\s*[:\]]|\b(\w+)=\[/g)].map(
        ([, one, other]) => `${one ?? other}`,
      )
    : [];
  const tables = [
    "tool.setuptools.dynamic.optional-dependencies",
    "tool.poetry.extras",
    "project.optional-dependencies",
  ];
  return new Map([
    ...inCode.map((name): [string, string[]] => [name, []]),
    ...iniOptions(text("setup.cfg"), "options.extras_require"),
    ...tables
      .flatMap((path) => entriesAt(pyproject, path))
      .map(([name, list]): [string, string[]] => [name, strings(list)]),
  ]);
}

function groupsOf(pyproject: string | undefined): Sets {
  const standard = new Map(entriesAt(pyproject, "dependency-groups").map(([name, list]) => [normal(name), list]));
  const expand = (name: string, above: string[]): string[] =>
    [(!above.includes(name) && standard.get(name)) || []]
      .flat()
      .flatMap((item) =>
        typeof item === "string" ? item : expand(normal(`${Object(item)["include-group"]}`), [...above, name]),
      );
  const groups: Sets = new Map();
  const add = (name: string, list: string[]): unknown =>
    list.length > 0 && groups.set(name, [...(groups.get(name) ?? []), ...list]);
  for (const name of standard.keys()) add(name, expand(name, []));
  for (const [name, list] of entriesAt(pyproject, "tool.pdm.dev-dependencies")) add(name, strings(list));
  for (const [name, group] of entriesAt(pyproject, "tool.poetry.group"))
    add(name, fromTable(Object(group).dependencies));
  add("dev", strings(tomlAt(pyproject, "tool.uv.dev-dependencies")));
  add("dev", fromTable(tomlAt(pyproject, "tool.poetry.dev-dependencies")));
  return groups;
}

/** The environments in which tox and Hatch run tests. */
function environmentsOf(text: (name: string) => string | undefined): Record<string, unknown>[] {
  const hatch = ["default", "test", "hatch-test"].flatMap((name) => [
    tomlAt(text("pyproject.toml"), `tool.hatch.envs.${name}`),
    tomlAt(text("hatch.toml"), `envs.${name}`),
  ]);
  const tox = [
    Object.fromEntries(iniOptions(text("tox.ini"), "testenv")),
    tomlAt(text("tox.toml"), "env_run_base"),
    tomlAt(text("pyproject.toml"), "tool.tox.env_run_base"),
  ];
  return [...hatch, ...tox].map(Object);
}

function purposeOf(path: string): string {
  return path.replace(/req(uirement)?s|\.txt$/g, "").replace(/^[-_./]+|[-_./]+$/g, "");
}

/** `isLean` leaves out what is there for development at large, unless the tests have nothing of their own. */
export function needsOf({ texts }: View, dir: string, runner?: string, isLean = false): Needs {
  const text = (name: string): string | undefined => texts.get(posix.join(dir, name));
  const pyproject = text("pyproject.toml");
  const environments = environmentsOf(text);
  // A line with a factor or a substitution is for some environments only.
  const given = (...keys: string[]): string[] =>
    environments
      .flatMap((one) => keys.flatMap((key) => strings(one[key])))
      .map((line) => line.replace(/\{tox_?(inidir|root)\}\//, ""))
      .filter((line) => !/[{}]|^[\w!,.-]+\s*:\s/.test(line));
  const named = (...keys: string[]): string[] => given(...keys).flatMap((line) => line.split(/\s*,\s*/));
  const lines = given("deps", "dependencies", "extra-dependencies");
  const included = lines.flatMap((line) => /^-r\s*(\S+)$/.exec(line)?.[1] ?? []).map(posix.normalize);

  const paths = [...texts.keys()].map((path) => posix.relative(dir, path));
  const lists: Sets = new Map(
    paths.filter((path) => LIST.test(path) || included.includes(path)).map((path) => [path, linesOf(`${text(path)}`)]),
  );
  const all = [
    { sets: extrasOf(text), asked: named("extras", "features"), purpose: String },
    { sets: groupsOf(pyproject), asked: named("dependency_groups", "dependency-groups"), purpose: String },
    { sets: lists, asked: included, purpose: purposeOf },
  ].flatMap(({ sets, asked, purpose }, kind) =>
    [...sets].map(([name, list]) => ({ kind, name, list, isAsked: asked.includes(name), purpose: purpose(name) })),
  );
  const holdsRunner = ({ list }: { list: string[] }): boolean => list.some((line) => nameIn(line) === runner);
  const main = all.filter(({ purpose, kind }) => kind === 2 && MAIN.test(purpose));
  const forTests = all.filter(({ purpose, isAsked }) => TESTS.test(purpose) || isAsked);
  const forDevelopment = isLean && forTests.length > 0 ? [] : all.filter(({ purpose }) => DEVELOPMENT.test(purpose));
  const chosen = [...main, ...forTests, ...forDevelopment];
  if (!chosen.some(holdsRunner))
    chosen.push(
      ...all
        .filter(holdsRunner)
        .toSorted((a, b) => a.list.length - b.list.length)
        .slice(0, 1),
    );
  const [extras, groups, files] = [0, 1, 2].map(
    (kind): Sets => new Map(chosen.filter((one) => one.kind === kind).map(({ name, list }) => [name, list])),
  ) as [Sets, Sets, Sets];
  return {
    own: [
      ...strings(tomlAt(pyproject, "project.dependencies")),
      ...fromTable(tomlAt(pyproject, "tool.poetry.dependencies")),
      ...fromTable(tomlAt(text("Pipfile"), "packages")),
      ...(iniOptions(text("setup.cfg"), "options").get("install_requires") ?? []),
    ].filter((line) => !line.startsWith("file:")),
    extras,
    groups,
    lists: files,
    others: [...lines.filter((line) => /^\w/.test(line)), ...fromTable(tomlAt(text("Pipfile"), "dev-packages"))],
  };
}

/** Tests may ask for the package's own metadata, and only an install can read the requirements in a setup.py. */
export function isPackage({ files, texts }: View, dir: string): boolean {
  const at = (path: string): unknown => tomlAt(texts.get(posix.join(dir, "pyproject.toml")), path);
  if (at("tool.poetry.package-mode") === false || at("tool.uv.package") === false) return false;
  const hasSetup =
    files.has(posix.join(dir, "setup.py")) ||
    /^\[(metadata|options)\]/m.test(texts.get(posix.join(dir, "setup.cfg")) ?? "");
  return Boolean(at("build-system")) || hasSetup;
}

/** pytest refuses a flag whose plugin is missing. */
const PLUGINS = { "pytest-cov": /--(no-)?cov\b/, "pytest-xdist": /-n ?(auto|\d)|--numprocesses/ };

/** The packages without which the project's tests cannot start on any machine. */
export function essentialNames(view: View, dir: string): string[] {
  const text = (name: string): string => view.texts.get(posix.join(dir, name)) ?? "";
  const { own, lists } = needsOf(view, dir);
  // A package says for itself what it needs. A list that it does not read is for those who develop it.
  const packaging = ["setup.py", "setup.cfg", "pyproject.toml"].map(text).join("\n");
  const isRead = (path: string): boolean =>
    MAIN.test(purposeOf(path)) && (!isPackage(view, dir) || packaging.includes(path));
  const flags = [
    tomlAt(text("pyproject.toml"), "tool.pytest.ini_options.addopts"),
    iniOptions(text("setup.cfg"), "tool:pytest").get("addopts"),
    ...["pytest.ini", ".pytest.ini", "tox.ini"].map((name) => iniOptions(text(name), "pytest").get("addopts")),
  ]
    .flat()
    .join(" ");
  const listed = [
    ...[...lists].flatMap(([path, lines]) => (isRead(path) ? lines : [])),
    ...Object.entries(PLUGINS).flatMap(([name, flag]) => (flag.test(flags) ? name : [])),
  ];
  return [...new Set([...own, ...listed].filter((line) => !/;|^\S+:\/\//.test(line)).map(nameIn))].filter(Boolean);
}

/** Requirements in which the project's mentions of its own extras are spelt out, since the index's copy is not wanted. */
export function spelledOut({ texts }: View, dir: string, requirements: string[]): string[] {
  const pyproject = texts.get(posix.join(dir, "pyproject.toml"));
  const own = normal(`${tomlAt(pyproject, "project.name")}`);
  const expand = (lines: string[], seen: string[]): string[] =>
    lines.flatMap((line) => {
      if (nameIn(line) !== own) return line;
      const extras = (/\[(.*?)\]/.exec(line)?.[1]?.split(/\s*,\s*/) ?? []).filter((name) => !seen.includes(name));
      return extras.flatMap((name) =>
        expand(strings(tomlAt(pyproject, `project.optional-dependencies.${name}`)), [...seen, name]),
      );
    });
  return expand(requirements, []);
}
