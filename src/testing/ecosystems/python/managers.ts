import { posix } from "node:path";
import picomatch from "picomatch";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import { tomlAt } from "../shared.ts";
import { entriesAt, type Needs, needsOf, strings } from "./needs.ts";

/** A tool that keeps a lockfile. */
export interface Manager {
  name: string;
  /** Installs into `.venv`. With `isLean`, it takes only what the tests need, and may resolve packages anew. */
  install(view: View, dir: string, runner: string | undefined, isLean: boolean): string;
  /** Adds to the manifest and the lockfile, and installs nothing. `group` is that of a development dependency. */
  add(requirement: string, name: string, group?: string): string;
}

const ALONE = "env -u VIRTUAL_ENV -u CONDA_PREFIX";

const flags = (flag: string, names: Iterable<string>): string =>
  [...new Set(names)].map((name) => ` ${flag} ${/^\w[\w.-]*$/.test(name) ? name : quote(name)}`).join("");

const pyprojectIn = ({ texts }: View, dir: string): string | undefined => texts.get(posix.join(dir, "pyproject.toml"));

/** The folders of a uv workspace's members. */
export function membersOf(view: View, dir: string): string[] {
  const globs = (key: string): string[] =>
    strings(tomlAt(pyprojectIn(view, dir), `tool.uv.workspace.${key}`)).map((glob) =>
      posix.join(dir, glob).replace(/\/$/, ""),
    );
  const isMember = picomatch(globs("members"), { ignore: globs("exclude") });
  return [...view.texts.keys()]
    .filter((path) => path.endsWith("/pyproject.toml"))
    .map(posix.dirname)
    .filter((folder) => folder !== dir && isMember(folder));
}

/** Of each set of extras and groups that exclude one another, all but the one that the tests need most. */
function ruledOut(pyproject: string | undefined, has: (kind: "extras" | "groups", name: string) => boolean) {
  const losers = entriesAt(pyproject, "tool.uv.conflicts").flatMap(([, set]) => {
    const items: { extra?: string; group?: string }[] = [set].flat().map(Object);
    const rank = ({ extra, group }: (typeof items)[number]): number =>
      Number(extra ? has("extras", extra) : has("groups", `${group}`));
    return items.toSorted((a, b) => rank(b) - rank(a)).slice(1);
  });
  return { extras: losers.flatMap(({ extra }) => extra ?? []), groups: losers.flatMap(({ group }) => group ?? []) };
}

const uv: Manager = {
  name: "uv",
  install(view, dir, runner, isLean) {
    const folders = [dir, ...membersOf(view, dir)];
    const namesOf = (kind: "extras" | "groups", lean: boolean): string[] =>
      folders.flatMap((folder) => [...needsOf(view, folder, runner, lean)[kind].keys()]);
    const outs = folders.map((folder) =>
      ruledOut(pyprojectIn(view, folder), (kind, name) => namesOf(kind, true).includes(name)),
    );
    const out = (kind: "extras" | "groups"): string[] => outs.flatMap((one) => one[kind]);
    const wanted = (kind: "extras" | "groups"): string[] =>
      namesOf(kind, isLean).filter((name) => !out(kind).includes(name));
    const isFrozen = !isLean && view.files.has(posix.join(dir, "uv.lock"));
    return [
      `env -u VIRTUAL_ENV uv sync${isFrozen ? " --frozen" : ""} --all-packages`,
      isLean
        ? `${flags("--extra", wanted("extras"))} --no-default-groups`
        : ` --all-extras${flags("--no-extra", out("extras"))}`,
      flags("--group", wanted("groups")),
      flags("--no-group", out("groups")),
    ].join("");
  },
  add: (requirement, name, group) =>
    `env -u VIRTUAL_ENV uv add --no-sync --no-build-package ${name}${flags("--group", group ? [group] : [])} ${requirement}`,
};

const POETRY = `${ALONE} POETRY_VIRTUALENVS_IN_PROJECT=true poetry`;

const poetry: Manager = {
  name: "poetry",
  install(view, dir, runner, isLean) {
    const { extras, groups }: Needs = needsOf(view, dir, runner, isLean);
    const isOptional = (name: string): unknown => tomlAt(pyprojectIn(view, dir), `tool.poetry.group.${name}.optional`);
    const others = entriesAt(pyprojectIn(view, dir), "tool.poetry.group").flatMap(([name]) =>
      groups.has(name) ? [] : name,
    );
    const chosen = flags("--with", [...groups.keys()].filter(isOptional)) + flags("--without", isLean ? others : []);
    const install = `${POETRY} install --no-interaction --no-root${chosen}${flags("--extras", extras.keys())}`;
    return isLean ? `${POETRY} lock --no-interaction && ${install}` : install;
  },
  add: (requirement, _, group) =>
    `${POETRY} add --no-interaction --lock${flags("--group", group ? [group] : [])} ${requirement}`,
};

const PDM = `${ALONE} PDM_CHECK_UPDATE=false PDM_IGNORE_SAVED_PYTHON=1 pdm`;

const pdm: Manager = {
  name: "pdm",
  install(view, dir, runner, isLean) {
    const { extras, groups } = needsOf(view, dir, runner, isLean);
    // The usual install takes the groups that the lockfile has.
    const chosen = flags("--group", [...extras.keys(), ...groups.keys()]);
    return isLean ? `${PDM} lock --update-reuse${chosen} && ${PDM} sync${chosen}` : `${PDM} install --frozen-lockfile`;
  },
  add: (requirement, _, group) => `${PDM} add --no-sync${flags("--dev --group", group ? [group] : [])} ${requirement}`,
};

const PIPENV = `${ALONE} PIPENV_VENV_IN_PROJECT=1 PIPENV_IGNORE_VIRTUALENVS=1 PIPENV_NOSPIN=1 pipenv`;

const pipenv: Manager = {
  name: "pipenv",
  // A Pipfile names one minor version of Python, which the machine may lack.
  install: (_view, _dir, _runner, isLean) =>
    `${PIPENV} ${isLean ? 'install --python "$(command -v python3)"' : "sync"} --dev`,
  add: (requirement, _, group) => `${PIPENV} upgrade${group ? " --dev" : ""} ${requirement}`,
};

/** Null for pip. */
export function managerOf(view: View, dir: string): Manager | null {
  const has = (name: string): boolean => view.files.has(posix.join(dir, name));
  const sets = (path: string): unknown => tomlAt(pyprojectIn(view, dir), path);
  if (has("uv.lock")) return uv;
  if (has("poetry.lock") || sets("tool.poetry")) return poetry;
  if (has("pdm.lock")) return pdm;
  if (has("Pipfile.lock") && has("Pipfile")) return pipenv;
  return sets("tool.uv.workspace") || sets("tool.uv.sources") ? uv : null;
}
