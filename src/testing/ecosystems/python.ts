import { posix } from "node:path";
import { quote } from "../script.ts";
import { hasTestName } from "../sides.ts";
import { tomlAt } from "./dependencies.ts";
import { foldersWith, isUnder, outermost, type Project, pathsUnder, type Setup, type View } from "./project.ts";

const MARKERS = /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|requirements[\w.-]*\.txt)$/;
const FOR_TESTS = /^(dev|tests?|testing)$/;
const REQUIREMENTS =
  /^((dev|tests?)[-_])?requirements([-_./](dev|tests?|testing|base))?\.txt$|^tests?\/requirements\.txt$/;

const strings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((one) => typeof one === "string") : [];

/** The requirements that the project cannot run without, as pip reads them. */
export function requirementsOf(pyproject: string | null | undefined): string[] {
  return strings(tomlAt(pyproject, "project.dependencies"));
}

/** A file that declares no `TestCase` has tests that only pytest finds. */
async function usesPytest(view: View, dir: string, tests: string[]): Promise<boolean> {
  const paths = pathsUnder(view, dir);
  if (paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path))) return true;
  if (paths.some((path) => /\bpytest\b/.test(view.texts.get(path) ?? ""))) return true;
  const texts = await view.read((path) => tests.includes(path));
  return [...texts.values()].some((text) =>
    /^\s*(import|from) pytest|^(async )?def test|^class Test\w*(\(\))?:/m.test(text),
  );
}

/** Discovery enters only packages, so any other folder of tests needs a start of its own. */
function unittestCommand({ files }: View, dir: string, tests: string[]): string {
  const starts = new Set(
    tests.map((path) => {
      let start = posix.dirname(path);
      while (start !== dir && files.has(`${start}/__init__.py`)) start = posix.dirname(start);
      const flags = [
        start === dir ? "" : ` -s ${quote(posix.relative(dir, start))}`,
        path.endsWith("_test.py") ? " -p '*_test.py'" : "",
      ];
      return `python3 -m unittest discover${flags.join("")}`;
    }),
  );
  return [...starts].join("; ") || "python3 -m unittest discover";
}

function pipSetup({ files, texts }: View, dir: string, pytest: boolean): Setup | null {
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
    ...(pytest ? ["pytest"] : []),
  ];
  if (wanted.length === 0) return null;
  return {
    install: `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install -q --disable-pip-version-check ${wanted.join(" ")}`,
  };
}

function setupOf(view: View, dir: string, pytest: boolean): Setup | null {
  if (view.files.has(posix.join(dir, "uv.lock")))
    return { install: "env -u VIRTUAL_ENV uv sync --frozen --all-packages --all-extras" };
  const isPoetry =
    view.files.has(posix.join(dir, "poetry.lock")) ||
    tomlAt(view.texts.get(posix.join(dir, "pyproject.toml")), "tool.poetry");
  if (isPoetry)
    return {
      install:
        "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction --no-root",
    };
  return pipSetup(view, dir, pytest);
}

/** The tree's own source comes before any installed copy of it. */
function importPath(view: View, dir: string): string {
  const packages = foldersWith(view, /^(pyproject\.toml|setup\.py)$/).filter((folder) => isUnder(folder, dir));
  const roots = [...new Set([dir, ...packages])].flatMap((folder) => {
    const source = posix.join(folder, "src");
    return view.files.has(`${source}/__init__.py`) ? [folder] : [source, folder];
  });
  return roots.map((root) => (root === "." ? '"$PWD"' : `"$PWD"/${quote(root)}`)).join(":");
}

/** `isAlone` lets tests with no manifest at all count as a project. */
export async function pythonProjects(view: View, isAlone: boolean): Promise<Project[]> {
  const marked = outermost(foldersWith(view, MARKERS));
  const projects: Project[] = [];
  for (const dir of marked.length === 0 && isAlone ? ["."] : marked) {
    const paths = pathsUnder(view, dir).filter((path) => path.endsWith(".py"));
    if (paths.length === 0) continue;
    const tests = paths.filter(
      (path) => hasTestName(path) && !/(^|\/)(testdata|fixtures|examples?|docs?|\.[^/]+)\//.test(path),
    );
    const pytest = await usesPytest(view, dir, tests);
    projects.push({
      kind: "python",
      dir,
      test: pytest ? "python3 -m pytest" : tests.length > 0 ? unittestCommand(view, dir, tests) : null,
      version: "python3 --version",
      environment: [
        `export PATH="$PWD"/${quote(posix.join(dir, ".venv/bin"))}:"$PATH" PYTHONDONTWRITEBYTECODE=1`,
        `export PYTHONPATH=${importPath(view, dir)}\${PYTHONPATH:+:"$PYTHONPATH"}`,
      ],
      setup: (own) => setupOf(own, dir, pytest),
    });
  }
  return projects;
}
