import * as fs from "node:fs";
import { dirname, join, posix } from "node:path";
import { parse, stringify } from "smol-toml";
import { removeTree } from "../../../workspace/remove.ts";
import { type Machine, type Mirror, pick } from "../../../workspace/sandbox/network/mirrors.ts";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { LocalInstall, Places, Setup } from "../ecosystem.ts";
import { readText, tomlAt } from "../shared.ts";

const FOR_TESTS = /^(dev|tests?|testing)$/;
const REQUIREMENTS =
  /^((dev|tests?)[-_])?requirements([-_./](dev|tests?|testing|base))?\.txt$|^tests?\/requirements\.txt$/;

const strings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((one) => typeof one === "string") : [];

/** The requirements that the project cannot run without, as pip reads them. */
function requirementsOf(pyproject: string | null | undefined): string[] {
  return strings(tomlAt(pyproject, "project.dependencies"));
}

function pipSetup({ files, texts }: View, dir: string, runner?: string): Setup | null {
  const pyproject = texts.get(posix.join(dir, "pyproject.toml"));
  const forTests = (path: string): string[] =>
    Object.entries(tomlAt(pyproject, path) ?? {}).flatMap(([name, list]) =>
      FOR_TESTS.test(name) ? strings(list) : [],
    );
  const lists = [...files.keys()].map((path) => posix.relative(dir, path)).filter((path) => REQUIREMENTS.test(path));
  const names = [
    ...requirementsOf(pyproject),
    ...forTests("project.optional-dependencies"),
    ...forTests("dependency-groups"),
  ];
  // Tests may ask for the package's own metadata, and only an install can read the requirements in a setup.py.
  const isPackage =
    tomlAt(pyproject, "build-system") ||
    (!tomlAt(pyproject, "project") && ["setup.py", "setup.cfg"].some((name) => files.has(posix.join(dir, name))));
  const wanted = [
    ...lists.map((path) => `-r ${quote(path)}`),
    ...names.map(quote),
    ...(isPackage ? ["-e ."] : []),
    ...(runner ? [runner] : []),
  ];
  if (wanted.length === 0) return null;
  return {
    install: `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install -q --disable-pip-version-check ${wanted.join(" ")}`,
  };
}

const INSTALLS = {
  uv: "env -u VIRTUAL_ENV uv sync --frozen --all-packages --all-extras",
  poetry:
    "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction --no-root",
};

/** Null for pip. */
export function managerOf({ files, texts }: View, dir: string): keyof typeof INSTALLS | null {
  if (files.has(posix.join(dir, "uv.lock"))) return "uv";
  const settings = tomlAt(texts.get(posix.join(dir, "pyproject.toml")), "tool.poetry");
  return settings || files.has(posix.join(dir, "poetry.lock")) ? "poetry" : null;
}

/** `runner` is the package that runs the tests, if Python itself does not. */
export function setupOf(view: View, dir: string, runner?: string): Setup | null {
  const manager = managerOf(view, dir);
  return manager ? { install: INSTALLS[manager] } : pipSetup(view, dir, runner);
}

export async function pipMirror({ ask }: Machine): Promise<Mirror> {
  const list = await ask("python3", "-m", "pip", "config", "list");
  const found = list.matchAll(/^(?:global|install)\.((?:extra-)?index-url|trusted-host)='(.*)'$/gm);
  const values = new Map([...found].map(([, name, value = ""]) => [name, value.replaceAll("\\n", " ")]));
  return {
    file: ".config/pip/pip.conf",
    text: ["[global]", ...[...values].map((pair) => pair.join(" = "))].join("\n"),
  };
}

export async function uvMirror({ env, home }: Machine): Promise<Mirror> {
  const all = await readText(env.XDG_CONFIG_HOME ?? join(home, ".config"), "uv/uv.toml").catch(() =>
    readText("/etc/uv/uv.toml"),
  );
  return { file: ".config/uv/uv.toml", text: stringify(pick(parse(all), /^(index|(extra-)?index-url)$/)) };
}

const LACKING = "import sys, importlib.metadata as m; [m.version(name) for name in sys.argv[1:]]";

/** The first interpreter that has the runner: the active one, the project's own, the one on PATH, or pytest's. */
export async function borrow(
  { shell, checkout, root, view }: Places,
  dir: string,
  runner?: string,
): Promise<LocalInstall | null> {
  const names = requirementsOf(view.texts.get(join(dir, "pyproject.toml")))
    .filter((line) => !line.includes(";"))
    .flatMap((line) => /^[\w.-]+/.exec(line) ?? []);
  const own = [dir, "."].flatMap((folder) => [".venv", "venv"].map((name) => quote(join(checkout, folder, name))));
  const hasRunner = runner ? `import importlib.util as u; assert u.find_spec('${runner}')` : "";
  const poetry = view.files.has(join(dir, "poetry.lock"))
    ? `"$(cd ${quote(join(checkout, dir))} && poetry env info --path)"`
    : "";
  const script = `exec 2>/dev/null; for prefix in "$VIRTUAL_ENV" ${own.join(" ")} ${poetry} PATH "$(dirname "$(realpath "$(command -v pytest)")")/.."; do
    python="$prefix/bin/python3"; [ "$prefix" = PATH ] && python=python3
    [ -n "$prefix" ] && "$python" -B -c ${quote(hasRunner)} || continue
    echo "$prefix"; ${names.length > 0 ? `"$python" -B -c ${quote(LACKING)} ${names.join(" ")} &&` : ""} echo complete; exit
  done`;
  const [prefix, state] = (await shell.run(script, { root, seconds: 60 })).output.split("\n");
  if (!prefix) return null;
  return {
    isComplete: state === "complete",
    link() {
      removeTree(join(root, dir, ".venv"));
      if (prefix !== "PATH") fs.symlinkSync(prefix, join(root, dir, ".venv"));
      // A build writes this file into the package, and git ignores it.
      for (const path of [...view.files.keys()]
        .filter((path) => path.endsWith("/__init__.py"))
        .map((path) => join(dirname(path), "_version.py")))
        if (!view.files.has(path) && fs.existsSync(join(checkout, path)))
          fs.copyFileSync(join(checkout, path), join(root, path));
    },
  };
}
