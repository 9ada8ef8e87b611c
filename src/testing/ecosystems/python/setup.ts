import { posix } from "node:path";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { Mend, Setup } from "../ecosystem.ts";
import { TOOLS } from "../shared.ts";
import { checkOf } from "./machine.ts";
import { type Manager, managerOf } from "./managers.ts";
import { isPackage, nameIn, needsOf, spelledOut } from "./needs.ts";

const PIP = "-m pip install -q --disable-pip-version-check --retries 2";
const FETCHED = `${TOOLS}/python`;

/** Puts within reach the manager that set-up fetched, if it did. It comes last, as it has a Python of its own. */
export const withOwnManager = (dir: string): string =>
  `export PATH="$PATH:$PWD"/${quote(posix.join(dir, FETCHED, "bin"))}`;

const UNREACHABLE =
  /NewConnectionError|ProxyError|ConnectTimeout|ConnectError|from versions: none|Failed to (fetch|download)(?! `?https:\/\/(github|releases))|Request failed|[Nn]etwork (connectivity is|was) disabled|All attempts to connect/;
const OTHER_PYTHON =
  /python-build-standalone|No interpreter found|requires a different Python|Python version .* is not supported/;

function deadEnd(output: string): Mend | undefined {
  if (OTHER_PYTHON.test(output)) return { cause: "The machine lacks the Python version that the project asks for." };
  if (/changed significantly since poetry.lock/.test(output)) return { cause: "poetry.lock is out of date." };
  if (UNREACHABLE.test(output)) return { cause: "The package index cannot be reached, or lacks a package." };
  return /ensurepip is not available/.test(output) ? { cause: "The machine's Python has no venv module." } : undefined;
}

function pipInstall(view: View, dir: string, runner: string | undefined, isLean: boolean): string | null {
  const { own, extras, groups, lists, others } = needsOf(view, dir, runner, isLean);
  const builds = isPackage(view, dir);
  const names = [...(builds ? [] : [...own, ...extras.values()]), ...groups.values(), ...others].flat();
  // pip takes a list with hashes only by itself.
  const isHashed = (path: string): boolean => /--hash[= ]/.test(`${lists.get(path)}`);
  const rest = [
    ...[...lists.keys()].flatMap((path) => (isHashed(path) ? [] : `-r ${quote(path)}`)),
    ...[...new Set(spelledOut(view, dir, names))].filter((line) => !line.startsWith("-")).map(quote),
    ...(builds ? [extras.size > 0 ? `-e ${quote(`.[${[...extras.keys()]}]`)}` : "-e ."] : []),
    ...(runner ? [runner] : []),
  ];
  const calls = [...[...lists.keys()].filter(isHashed).map((path) => `-r ${quote(path)}`), rest.join(" ")].filter(
    Boolean,
  );
  if (calls.length === 0) return null;
  const installs = calls.map((call) => `.venv/bin/python ${PIP} ${call}`);
  return ["python3 -m venv --clear --system-site-packages .venv", ...installs].join(" && ");
}

/** The first of these commands, then each of the others that differs, as long as the index answers. */
function inTurn([first, ...others]: [install: string | null, remedy: string][]): Setup | null {
  const install = first?.[0];
  if (!install) return null;
  const rest = others.filter(([other]) => other && other !== install);
  return {
    install,
    mend(output) {
      const next = inTurn(rest);
      if (!next || (UNREACHABLE.test(output) && !OTHER_PYTHON.test(output))) return deadEnd(output);
      return {
        cause: deadEnd(output)?.cause ?? "Not all of the project's packages install.",
        remedy: rest[0]?.[1],
        next,
      };
    },
  };
}

/** Fetches a manager that the machine lacks, and then tries again. */
export function withManager({ name }: Manager, make: (prefix: string) => Setup): Setup {
  const setup = make("");
  const fetch = `{ [ -e ${FETCHED}/bin/${name} ] || { python3 -m venv ${FETCHED} && ${FETCHED}/bin/python ${PIP} ${name}; }; }`;
  const isMissing = new RegExp(`\\b${name}\\W*: (No such file|(command )?not found)`);
  return {
    ...setup,
    mend: (output) =>
      isMissing.test(output)
        ? {
            cause: `The machine has no ${name}.`,
            remedy: "Fetching it.",
            next: make(`${fetch} && ${withOwnManager(".")} && `),
          }
        : setup.mend?.(output),
  };
}

function managerInstall(
  manager: Manager,
  view: View,
  dir: string,
  runner: string | undefined,
  isLean: boolean,
): string {
  const install = manager.install(view, dir, runner, isLean);
  const { own, groups, extras } = needsOf(view, dir, runner, isLean);
  if (!runner || [own, ...groups.values(), ...extras.values()].flat().some((line) => nameIn(line) === runner))
    return install;
  // The runner may come with another package, or be left to tox or CI.
  const pip =
    manager.name === "uv"
      ? "uv pip install -q --python .venv"
      : `.venv/bin/python -m ensurepip >/dev/null && .venv/bin/python ${PIP}`;
  return `${install} && { .venv/bin/python -c 'import ${runner}' 2>/dev/null || { ${pip} ${runner}; }; }`;
}

/** The first of the machine's Pythons that has all, with the project's own metadata where that can be built with no index. */
function offlineOf(view: View, dir: string, runner?: string): string {
  const check = checkOf(view, dir, runner);
  const launcher = quote(`#!/bin/sh\nexec "\${0%/*}/python" -m ${runner} "$@"\n`);
  const venv = [
    '"$dg_python" -m venv --clear --system-site-packages --without-pip .venv',
    // The one on PATH may belong to another Python.
    ...(runner ? [`printf %s ${launcher} > .venv/bin/${runner} && chmod +x .venv/bin/${runner}`] : []),
  ].join(" && ");
  const own = `${venv} && .venv/bin/python ${PIP} --no-index --no-deps --no-build-isolation -e . && .venv/bin/python ${check}`;
  const choose = `dg_python=$(type -ap python3 | while read -r one; do "$one" ${check} 2>/dev/null && echo "$one" && break; done)`;
  // An active environment's packages are in no environment made from it.
  const plain = `rm -rf .venv && { python3 ${check} || { [ -n "$dg_python" ] && ${venv}; }; }`;
  return `${choose}; ${isPackage(view, dir) ? `{ ${own}; } >/dev/null 2>&1 || { ${plain}; }` : plain}`;
}

const OWN_INDEX =
  /^\[+(tool\.(uv\.(sources|index|workspace)|(poetry|pdm)\.source))\b|^(extra-)?index-url\b|^url = "(?!https:\/\/pypi\.(python\.)?org)/m;

/** `runner` is the package that runs the tests, if Python itself does not. */
export function setupOf(view: View, dir: string, runner?: string): Setup | null {
  const manager = managerOf(view, dir);
  const LEAN = "Trying with only what the tests need.";
  const pip = (isLean: boolean): string | null => pipInstall(view, dir, runner, isLean);
  // pip would look for a private package in the public index.
  const isPublic = !["pyproject.toml", "Pipfile"].some((name) =>
    OWN_INDEX.test(view.texts.get(posix.join(dir, name)) ?? ""),
  );
  const setup = manager
    ? withManager(
        manager,
        (prefix) =>
          inTurn([
            [prefix + managerInstall(manager, view, dir, runner, false), ""],
            [prefix + managerInstall(manager, view, dir, runner, true), LEAN],
            [isPublic ? pip(true) : null, "Trying pip, which does not keep to the lockfile."],
          ]) as Setup,
      )
    : inTurn([
        [pip(false), ""],
        [pip(true), LEAN],
      ]);
  return setup && { ...setup, offline: offlineOf(view, dir, runner) };
}
