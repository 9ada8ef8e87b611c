import type { CHECK_KINDS } from "../../../domain/outputs/recipe.ts";

/** `report` sends coverage to a service, and `none` does nothing that is needed here. */
export type Purpose =
  "publishes" | "machine" | "test" | "setup" | "prepare" | "report" | "none" | (typeof CHECK_KINDS)[number];

type Table = [purpose: Purpose, ...patterns: string[]][];

/** What a command does, whatever script it stands in. */
const COMMANDS: Table = [
  [
    "none",
    "cd|pushd|popd|set|export|unset|echo|printf|ls|cat|pwd|printenv|which|command|type|true|false|exit|sleep|:",
    "\\[\\[?|test|df|du|free|nproc|uname|whoami|date|tree|head|tail|grep|wc|sort|tr|cut|awk|jq|tee|ulimit|lscpu",
    "nc|pg_isready|mysqladmin .*ping|s?ccache|nx-cloud|\\S+ (audit|dedupe|outdated)|govulncheck|pip-audit",
    "\\S+( -\\S+)* (--?version|version|--info|env|info|list|ls|freeze|show|tree)( -\\S+)*$",
    "(npm|pnpm|yarn|bun|ruby|gem|perl|mvn|composer|rustc|cargo|gcc|clang) -[vV]+$",
    "git (config|status|diff|log|show|rev-parse|describe|branch|fetch|submodule|lfs|ls-files)",
    "coverage (?!run)\\w+|report|go tool cover|deno coverage|cargo llvm-cov (report|clean)|lcov|genhtml|gcovr?|grcov",
    // These make a package, in an environment that they fetch.
    "build( -\\S+| \\.)*$|(uv|poetry|hatch|pdm|flit) build|twine check",
  ],
  [
    "machine",
    "sudo|su|docker|docker-compose|podman|kubectl|kind|helm|minikube|systemctl|service|sysctl",
    "apt|apt-get|add-apt-repository|apk|dnf|yum|dpkg|brew|snap|choco|conda|mamba|micromamba|nix|nix-shell",
    "pre-commit|prek|(chmod|chown|rm|mv|ln|cp|mkdir) .* /(opt|usr|etc|var)/\\S*$",
  ],
  [
    "publishes",
    "gh|aws|gcloud|gsutil|az|scp|ssh|rsync .*@.*|(git|gem|dotnet nuget) push|vercel|netlify|surge|flyctl|heroku",
    "semantic-release|release-it|np|goreleaser|gh-pages|chromatic|pkg-pr-new|(terraform|tofu) apply|pulumi up",
    "(curl|wget) (?!.*(localhost|127\\.0\\.0\\.1))(.* )?(-T|--upload-file|-F|--form|-X ?(POST|PUT)|--data\\S*|-d)",
    "(?!(cp|mv|rm|mkdir) |.*migrat)\\S+ (\\S+ )*?(\\S*:)?(publish(?!ToMavenLocal)\\w*|(gh-)?(?<!db:)deploy|release:perform)",
    "\\S+ upload",
    "(mvn|gradle)w? (.* )?(\\S*:)?(deploy-file|uploadArchives|(artifactory|bintray)(Publish|Upload)|jib|jib:build)",
  ],
  ["setup", "curl (?!.*(localhost|127\\.0\\.0\\.1)).*|wget|git clone|(playwright|cypress) install\\S*|cpanm?"],
  ["prepare", "mkdir|cp|mv|rm|ln|touch|chmod|sed|tar|unzip|find|git|curl|psql|createdb|mysql"],
];

/** Programs that are known by name, once no script or runner has answered. */
const TOOLS: Table = [
  [
    "test",
    "ava|tape?|uvu|jasmine|lab|borp|brittle|bnt|karma|qunit|bats|prove|paratest|nose2|nosetests|trial|ginkgo",
    "cargo tarpaulin|rake$|rake default|make (.* )?check$",
  ],
  ["format", "prettier|black|isort|gofmt|gofumpt|goimports|rustfmt|clang-format|dprint|php-cs-fixer|pint"],
  [
    "types",
    "mypy|(based)?pyright|ty|pyrefly|tsd|attw|flow|phpstan|psalm|srb|svelte-check|(cargo|deno) check|\\S*tsc .*--noEmit",
  ],
  [
    "lint",
    "ruff(?! format)|flake8|xo|standard(rb)?|rubocop|biome|phpcs|shellcheck|staticcheck|knip|codespell|bandit|cog .*--check",
  ],
  ["build", "tsc|tsup|rollup|webpack|esbuild|babel|cmake|ninja|meson(?! test)|configure|make( -j ?\\S*)*$|make all"],
];

/** What a word in the name of a script, a target or a subcommand says. */
const NAMES: Table = [
  ["publishes", "publish|(?<!(db|migrat\\w*).)deploy|(?<!test.*)upload|(?<!(build|test).*)release(?!.*(build|test))"],
  ["types", "type-?checks?|check-?types|types?|typings?|tsc|mypy"],
  ["format", "fmt|format|formatting|prettier|spotlessCheck"],
  ["lint", "\\w*lint\\w*|clippy|vet|rubocop|checkstyle|style|cs|checker"],
  ["build", "build|compile|assemble"],
  ["generate", "generate|codegen|gen"],
  ["setup", "install|bootstrap|deps|dependencies|download|fetch|restore"],
  ["prepare", "db|database|migrate|migrations?|seed|setup|prepare"],
  ["test", "(run|unit)?tests?|specs?|unit"],
  ["lint", "check|verify|validate"],
];

/** The first row to match decides. */
function lookUp(table: Table, before: string, after: string, flags = ""): (text: string) => Purpose | undefined {
  const rows = table.map(([purpose, ...patterns]) => ({
    purpose,
    pattern: new RegExp(`${before}(${patterns.join("|")})${after}`, flags),
  }));
  return (text) => rows.find(({ pattern }) => pattern.test(text))?.purpose;
}

export const purposeOfCommand = lookUp(COMMANDS, "^", "( |$)");
export const purposeOfTool = lookUp(TOOLS, "^", "( |$)");
export const purposeOfName = lookUp(NAMES, "(^|[^a-z])", "([^a-z]|$)", "i");

export const INSTALLS_BUILD = /\b(c?make|ninja|meson)\b[^\n;&|]* (--)?install(?![\w-])/;
const OUTSIDE = [
  INSTALLS_BUILD,
  /\b(mvnw?|go|cargo|gem|pipx|rake|dotnet tool)( [-+]\S+| clean)* install\b|publishToMavenLocal/,
  /\b(npm|pnpm|yarn|bun) (link|global|config set|.* -g)\b|\s--(global|system)\b|\binstall\b.* --user\b/,
  /(^|[\s="'>])(~(\/|\s|$)|\/(usr\/local|opt|etc|var|home|root)\b)/m,
  /\$[{(]?(HOME|XDG_\w+|GOPATH|GOBIN|CARGO_HOME)\b|\b(curl|wget)\b.*\|\s*(ba)?sh\b/,
];

/** Whether shell text installs something, or names a place of the machine's or its user's. */
export function reachesOutside(text: string): boolean {
  const code = text.replace(/^\s*#.*|\b\w*PATH=\S+/gm, "");
  return OUTSIDE.some((pattern) => pattern.test(code));
}

/** Of the commands that nothing here needs, those by which CI may still refuse a change. */
export const ASSERTS = /^(grep|test|\[\[?|awk|jq)( |$)/;
export const NEEDS_NETWORK =
  /^(\S+ (audit|dedupe|outdated)|govulncheck|pip-audit|((uv|poetry|hatch|pdm|flit) )?build|twine check)\b|--dry-run/;
export const TIDIES = /^go mod (tidy|vendor)\b/;

export const MENDS = /\b(fix|write|auto-?correct|apply)\b(?!.*--dry-run)| -[wiaA]( |$)/;
/** These make room for other steps, and neither check nor generate. */
export const PLUMBING = /^(mkdir|rm|touch|chmod|ln|git(?! grep)|curl|psql|createdb|mysql)( |$)/;

export const REPORTERS = /codecov|coveralls|goveralls|cc-test-reporter|codacy|ocular|deepsource|sonar/i;
