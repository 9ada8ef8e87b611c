import { posix } from "node:path";
import type { CHECK_KINDS, Recipe } from "../../../domain/outputs/recipe.ts";
import { ECOSYSTEMS, type Found } from "../../ecosystems/index.ts";
import { RUNNERS } from "../../runners/index.ts";
import { commandsIn, folderAfter, isAssignment, unquote } from "../../script.ts";
import type { View } from "../../view.ts";
import { follow } from "../steps.ts";

export type Reason = Recipe["leftOut"][number]["reason"];
/** `report` sends coverage to a service, and `none` does nothing that is needed here. */
export type Purpose = Reason | (typeof CHECK_KINDS)[number] | "test" | "setup" | "prepare" | "report" | "none";

/** One program that a command comes to start. */
export interface Leaf {
  purpose: Purpose;
  words: string[];
  dir: string;
  /** The test runner, where it is known. */
  runner?: string;
}

/** A tree, with its projects and the shell scripts that CI names. */
export interface Tree {
  view: View;
  projects: Found[];
  scripts: Map<string, string>;
}

const WRAPPER =
  /^(env|time|exec|nice|nohup|xargs|timeout|retry|xvfb-run|dbus-run-session|cross-env|npx|bunx|pnpx|uvx|c8|nyc|(python[\d.]*|coverage run) -m|(pnpm|yarn|npm|bundle|composer|mise) (exec|dlx)|(uv|poetry|pdm|pipenv|pipx|uv tool) run|php|node|(ba)?sh|python[\d.]*)( |$)/;
const VALUED = /^--(group|extra|with|python|package|only-group|directory|project|reporter|server-args)$|^-[dp]$/;

/** A command from its real program on, without quotes. */
export function bare(words: string[]): string[] {
  let rest = words.map(unquote);
  for (let isWrapped = false; ; isWrapped = true) {
    const at = rest.findIndex(
      (word, index) =>
        !isAssignment(word) && !(isWrapped && (/^(-|\d+[smh]?$)/.test(word) || VALUED.test(`${rest[index - 1]}`))),
    );
    rest = at < 0 ? [] : rest.slice(at);
    const wrapper = WRAPPER.exec(rest.join(" "))?.[1];
    if (!wrapper) return rest;
    rest = rest.slice(wrapper.split(" ").length);
  }
}

const REPORTERS = /codecov|coveralls|goveralls|cc-test-reporter|codacy|ocular|deepsource|sonar/i;
const word = (names: string): RegExp => new RegExp(`(^|[^a-z])(${names})([^a-z]|$)`, "i");
const program = (names: string): RegExp => new RegExp(`^(${names})( |$)`);

/** What a program does, whatever script it stands in. The first to match decides. */
const PROGRAMS: [RegExp, Purpose][] = [
  [
    program(
      "cd|pushd|popd|set|export|unset|echo|printf|ls|cat|pwd|printenv|which|command|type|true|false|exit|sleep|:",
    ),
    "none",
  ],
  [
    program(
      "\\[\\[?|test|df|du|free|nproc|uname|whoami|date|tree|head|tail|grep|wc|sort|tr|cut|jq|tee|ulimit|nc|pg_isready|s?ccache",
    ),
    "none",
  ],
  [/^\S+ (--?version|-[vV]|version|--info|env|info|list|ls|freeze|show|tree)( -\S+)*$/, "none"],
  [program("git (config|status|diff|log|show|rev-parse|describe|branch|fetch|submodule|lfs|ls-files)"), "none"],
  [
    program("coverage (?!run)\\w+|report|go tool cover|lcov|genhtml|gcovr?|grcov|\\S+ audit|govulncheck|pip-audit"),
    "none",
  ],
  [
    program("sudo|su|docker|docker-compose|podman|kubectl|kind|helm|minikube|systemctl|service|sysctl|brew|snap|choco"),
    "machine",
  ],
  [program("apt|apt-get|add-apt-repository|apk|dnf|yum|dpkg|conda|mamba|micromamba|nix|nix-shell"), "machine"],
  [
    program("gh|aws|gcloud|gsutil|az|scp|ssh|twine upload|git push|gem push|dotnet nuget push|vercel|netlify|surge"),
    "publishes",
  ],
  [
    program("semantic-release|release-it|np|goreleaser|gh-pages|chromatic|pkg-pr-new|flyctl|heroku|terraform apply"),
    "publishes",
  ],
  [/^(curl|wget) (.* )?(-T|--upload-file|-F|--form|-X ?(POST|PUT)|--data\S*|-d) /, "publishes"],
  [
    /^(?!cp |mv |rm |mkdir )\S+ ((?!run )\S+ )*?:?(publish(?!ToMavenLocal)\w*|deploy|gh-deploy|release:perform|upload)( |$)/,
    "publishes",
  ],
  [program("curl|wget|git clone|playwright install\\S*|cypress install|pre-commit install\\S*|cpanm?"), "setup"],
  [program("mkdir|cp|mv|rm|ln|touch|chmod|sed|tar|unzip|find|git|psql|createdb|mysql"), "prepare"],
];

/** Programs that are known by name, once no script or runner has answered. */
const TOOLS: [RegExp, Purpose][] = [
  [
    program(
      "ava|tape?|uvu|jasmine|karma|qunit|bats|prove|rspec|phpunit|pest|paratest|ctest|nose2|nosetests|trial|gotestsum|ginkgo",
    ),
    "test",
  ],
  [
    program("cargo (\\+\\S+ )?(nextest|llvm-cov|tarpaulin)|rake$|rake default|tox$|nox$|tox (r|run|-e ?py|-f)\\S*"),
    "test",
  ],
  [program("prettier|black|isort|gofmt|gofumpt|goimports|rustfmt|clang-format|dprint|php-cs-fixer|pint"), "format"],
  [
    program(
      "mypy|(based)?pyright|ty|pyrefly|tsd|attw|flow|phpstan|psalm|srb|svelte-check|cargo check|deno check|(vue-)?tsc .*--noEmit",
    ),
    "types",
  ],
  [
    program(
      "ruff(?! format)|flake8|xo|standard|standardrb|rubocop|biome|phpcs|shellcheck|staticcheck|go vet|knip|codespell|pre-commit",
    ),
    "lint",
  ],
  [
    program("tsc|tsup|rollup|webpack|esbuild|babel|cmake|ninja|meson(?! test)|configure|make( -j ?\\S*)*$|make all"),
    "build",
  ],
];

/** What the name of a script, a target or a subcommand says. */
const NAMES: [RegExp, Purpose][] = [
  [word("type-?checks?|check-?types|types|typing|typings|tsc|mypy"), "types"],
  [word("fmt|format|formatting|prettier|spotlessCheck"), "format"],
  [word("\\w*lint\\w*|clippy|vet|rubocop|checkstyle|style|cs"), "lint"],
  [word("build|compile|assemble"), "build"],
  [word("generate|codegen|gen"), "generate"],
  [word("(run|unit)?tests?|specs?|unit|coverage|cover|cov"), "test"],
  [word("install|bootstrap|deps|dependencies|download|fetch|restore"), "setup"],
];
const RELEASE = word("publish|deploy|release|upload");

const first = (table: [RegExp, Purpose][], text: string): Purpose | undefined =>
  table.find(([pattern]) => pattern.test(text))?.[1];

/** An install that repeats the project's own is needless. In any other folder it is not. */
function installing(line: string, dir: string, { projects }: Tree): Purpose | undefined {
  for (const one of ECOSYSTEMS) {
    const { own, toolchain, other } = one.installs ?? {};
    if (toolchain?.test(line)) return "none";
    if (own?.test(line))
      return projects.some((found) => found.ecosystem === one && found.dir === dir) ? "none" : "setup";
    if (other?.test(line)) return "setup";
  }
  return undefined;
}

function leavesOfCommand(written: string[], dir: string, tree: Tree, active: string[]): Leaf[] {
  const [path = "", ...rest] = bare(written);
  const words = [posix.basename(path), ...rest];
  const line = words.join(" ");
  const leaf = (purpose: Purpose, runner?: string): Leaf[] => [{ purpose, words, dir, runner }];
  const operands = rest.filter((one) => !one.startsWith("-"));
  const runner = RUNNERS.find(({ find }) => find(written) >= 0)?.name;
  if (!path) return leaf(runner ? "test" : "none", runner);
  const known = installing(line, dir, tree) ?? first(PROGRAMS, line);
  if (REPORTERS.test(known && operands.length <= 2 ? line : path)) return leaf("report");
  if (known) return leaf(known === "publishes" && line.includes("--dry-run") ? "none" : known);

  const followed = follow({ text: written.join(" "), words: written }, tree.view, dir);
  const file = posix.join(dir, path);
  const script = runner || /^(gradlew|configure)$/.test(`${words[0]}`) ? undefined : tree.scripts.get(file);
  const calls = followed?.calls ?? (script ? [{ name: file, dir, texts: [script] }] : []);
  const inner = calls.flatMap(({ name, dir: folder, texts }) => {
    const key = `${folder} ${name}`;
    return active.includes(key) ? [] : texts.flatMap((text) => leavesOf(text, folder, tree, [...active, key]));
  });
  const hazards = inner.flatMap((one): Leaf[] => {
    if (one.purpose === "report") return [{ ...one, purpose: "publishes" }];
    return one.purpose === "publishes" || one.purpose === "machine" ? [one] : [];
  });
  if (hazards.length > 0) return hazards;
  if (inner.some((one) => one.runner)) return inner.filter((one) => one.purpose === "test");
  if (runner && !followed)
    return leaf(/-DskipTests|-Dmaven\.test\.skip|--no-run\b/.test(line) ? "build" : "test", runner);

  const names = followed?.calls.map(({ name }) => name) ?? [
    words[0],
    ...operands.slice(0, 2).filter((one) => !one.includes("/")),
  ];
  const tool = followed ? undefined : first(TOOLS, line);
  if (tool) return leaf(tool, tool === "test" && !/^(rake|tox|nox)/.test(line) ? words[0] : undefined);
  const named = first(NAMES, names.join(" "));
  if (RELEASE.test(names.join(" ")) && (!named || named === "setup")) return leaf("publishes");
  const checks = inner.filter(({ purpose }) => /^(lint|types|format)$/.test(purpose));
  // A script called test may only lint, and one that is not may start tests of its own making.
  const isOnlyChecks = checks.length > 0 && inner.every((one) => checks.includes(one) || one.purpose === "none");
  if (named && !(named === "test" && isOnlyChecks)) return leaf(named);
  return inner.length > 0 ? inner : leaf("prepare");
}

/** The programs that shell text starts, seen through the repository's own scripts. */
export function leavesOf(text: string, start: string, tree: Tree, active: string[] = []): Leaf[] {
  let dir = start;
  return commandsIn(text).flatMap((words) => {
    dir = folderAfter(words, dir) ?? dir;
    return leavesOfCommand(words, dir, tree, active);
  });
}

const PRECEDENCE: Purpose[] = [
  "publishes",
  "machine",
  "test",
  "setup",
  "lint",
  "types",
  "format",
  "build",
  "generate",
  "report",
  "prepare",
];

export function purposeOf(leaves: Leaf[]): Purpose {
  return PRECEDENCE.find((purpose) => leaves.some((leaf) => leaf.purpose === purpose)) ?? "none";
}
