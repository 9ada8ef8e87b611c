import { posix } from "node:path";
import { runnerFor } from "../../runners/index.ts";
import { quote } from "../../script.ts";
import { hasTestName, isTestSupport } from "../../sides.ts";
import { foldersWith, isUnder, outermost, pathsUnder, type View } from "../../view.ts";
import type { Ecosystem, Project } from "../ecosystem.ts";
import { tomlAt, tomlList, withoutRemarks } from "../shared.ts";
import { adding } from "./adding.ts";
import { adapt, installs } from "./commands.ts";
import { borrow, pipMirror, uvMirror } from "./machine.ts";
import { setupOf, withOwnManager } from "./setup.ts";
import { starter } from "./starter.ts";
import { toolchains } from "./toolchains.ts";

const MARKERS = /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.(ini|toml)|Pipfile|requirements[\w.-]*\.txt)$/;
const LISTS = [
  ...["project.dependencies", "project.optional-dependencies", "dependency-groups", "build-system", "tool.uv"],
  ...["tool.poetry.dependencies", "tool.poetry.group", "tool.poetry.source", "tool.poetry.dev-dependencies"],
  ...["tool.poetry.extras", "tool.pdm.dev-dependencies", "tool.pdm.source", "tool.hatch.envs"],
];
const LITTER = /(^|\/)((__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|htmlcov)\/|\.coverage(\.[^/]+)?$)/;
/** Litter too, but a test's fixture may have such a name. */
const REPORTS = /(^|\/)coverage\.(xml|json|lcov)$/;

function iniSection(text: string, name: RegExp): string {
  const sections = text.split(/^(?=\[)/m).filter((section) => name.test(section));
  return sections
    .join("")
    .replace(/^\s*[#;].*/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** To register a pytest marker selects and skips nothing. */
const withoutMarkers = (key: string, value: unknown): unknown => (key === "markers" ? undefined : value);
const tomlTests = (text: string): string => JSON.stringify(tomlAt(text, "tool.pytest") ?? {}, withoutMarkers);
const iniTests = (text: string): string => iniSection(text, /^\[(tool:)?pytest\]/);
const withoutOwnVersion = (lock: string): string =>
  lock.replace(/^version = .*\n(?=source = \{ (editable|virtual))/gm, "");

/** The tree's own source comes before any installed copy of it. */
function importPath(view: View, dir: string): string {
  const packages = foldersWith(view, /^(pyproject\.toml|setup\.py)$/).filter((folder) => isUnder(folder, dir));
  const roots = [...new Set([dir, ...packages])].flatMap((folder) => {
    const source = posix.join(folder, "src");
    return view.files.has(`${source}/__init__.py`) ? [folder] : [source, folder];
  });
  return roots.map((root) => (root === "." ? '"$PWD"' : `"$PWD"/${quote(root)}`)).join(":");
}

async function pythonProjects(view: View, isAlone: boolean): Promise<Project[]> {
  const marked = outermost(foldersWith(view, MARKERS));
  const projects: Project[] = [];
  for (const dir of marked.length === 0 && isAlone ? ["."] : marked) {
    const paths = pathsUnder(view, dir).filter((path) => path.endsWith(".py"));
    if (paths.length === 0) continue;
    const tests = paths.filter(
      (path) => hasTestName(path) && !/(^|\/)(testdata|fixtures|examples?|docs?|\.[^/]+)\//.test(path),
    );
    const runner = await runnerFor("Python", view, dir, tests);
    projects.push({
      dir,
      test: runner?.command ?? null,
      environment: [
        `export PATH="$PWD"/${quote(posix.join(dir, ".venv/bin"))}:"$PATH" PYTHONDONTWRITEBYTECODE=1`,
        `export PYTHONPATH=${importPath(view, dir)}\${PYTHONPATH:+:"$PYTHONPATH"}`,
        withOwnManager(dir),
      ],
      setup: (own) => setupOf(own, dir, runner?.package),
      borrow: (places) => borrow(places, dir, runner?.package),
    });
  }
  return projects;
}

export const python: Ecosystem = {
  name: "Python",
  code: /\.py$/,
  manifests: ["pyproject.toml", "setup.cfg"],
  files: [
    { ...tomlList(/pyproject\.toml/, LISTS), tests: tomlTests },
    { name: /setup\.cfg/, kind: "list", packages: (text) => iniSection(text, /^\[options/), tests: iniTests },
    { name: /tox\.ini/, tests: iniTests },
    { name: /[\w.-]*requirements[\w.-]*\.txt|requirements\/[^/]+\.txt/, kind: "list" },
    { name: /uv\.lock/, kind: "lockfile", packages: withoutOwnVersion },
    { name: /(poetry|pdm|Pipfile)\.lock/, kind: "lockfile" },
    { name: /^tests?\/requirements\.txt/, isAmongTests: true },
    { name: /Pipfile/, kind: "list" },
    { name: /setup\.py|(tox|hatch)\.toml|\.?pytest\.ini/, isRead: true },
    { name: /pip\.conf|uv\.toml/, sources: withoutRemarks },
  ],
  version: "python3 --version",
  hosts: ["pypi.org", "files.pythonhosted.org", "releases.astral.sh"],
  installs,
  adapt,
  projects: pythonProjects,
  isLastResort: true,
  toolchains,
  installed: /(^|\/)\.venv(\/|$)/,
  isLitter: (path) => LITTER.test(path) || (REPORTS.test(path) && !isTestSupport(path)),
  launchers: ["uv", "poetry", "pdm"],
  checks: {
    types: [
      ["mypy.ini", /^/, "mypy ."],
      ["pyproject.toml", /^\[tool\.mypy\]/m, "mypy ."],
    ],
    lint: [
      ["ruff.toml", /^/, "ruff check ."],
      [".ruff.toml", /^/, "ruff check ."],
      ["pyproject.toml", /^\[tool\.ruff[.\]]/m, "ruff check ."],
    ],
  },
  packs: {
    "pyproject.toml": (text) =>
      /(^|["'])(flask|fastapi|starlette|djangorestframework)(?![\w-])/im.test(text) && "api-only",
    "requirements.txt": (text) => /^(flask|fastapi|starlette|djangorestframework)(?![\w-])/im.test(text) && "api-only",
  },
  mirrors: [pipMirror, uvMirror],
  adding,
  starter,
};
