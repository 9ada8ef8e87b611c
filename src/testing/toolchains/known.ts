import type { Toolchain } from "../../domain/outputs/recipe.ts";
import { leastMajor, pipConstraint, releaseIn } from "./versions.ts";

/** A step of a composite action. None runs the repository's code or uses a cache, and values reach a script by `env`. */
export interface SetupStep {
  uses?: string;
  with?: Record<string, string>;
  run?: string;
  env?: Record<string, string>;
}

/** A toolchain that can be found on a machine, and put on a runner. */
export interface Known {
  /** The program that shows it to be there, and the arguments with which that prints its version. */
  probe: [program: string, ...args: string[]];
  /** Its stated or printed version, less what says nothing of which it is. */
  plain?(version: string): string;
  /** What it takes in place of a range, such as `stable`. */
  names?: RegExp;
  /** For an action that takes no range, newest first. */
  releases?: string[];
  /** Even a fitting one on the runner will not do. */
  isAlwaysSetUp?: boolean;
  /** `version` has been checked. */
  setUp?(version: string | undefined, toolchain: Toolchain): SetupStep;
  /** Where there is no `setUp`: the system package, of whatever version, for a runner that lacks it. */
  package?: string;
}

const ACTIONS = {
  node: "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020", // v7.0.0
  python: "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97", // v7.0.0
  go: "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e", // v7.0.0
  java: "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961", // v5.7.0
  dotnet: "actions/setup-dotnet@a98b56852c35b8e3190ac28c8c2271da59106c68", // v6.0.0
  gradle: "gradle/actions/setup-gradle@9c971963bec38e04b3d30dcc455b5382be2fdbfb", // v6.3.0
  ruby: "ruby/setup-ruby@0dafeac902942906541bc140009cdbf32665b601", // v1.315.0
  php: "shivammathur/setup-php@f3e473d116dcccaddc5834248c87452386958240", // 2.37.2
  bun: "oven-sh/setup-bun@0c5077e51419868618aeaa5fe8019c62421857d6", // v2.2.0
  deno: "denoland/setup-deno@667a34cdef165d8d2b2e98dde39547c9daac7282", // v2.0.4
  just: "extractions/setup-just@dd310ad5a97d8e7b41793f8ef055398d51ad4de6", // v2.0.0
};

const JDKS = /^(temurin|zulu|liberica|microsoft|semeru|corretto|oracle|dragonwell|sapmachine|graalvm|jetbrains)$/;
/** Each has a folder of its own, which needs no root and which the sandbox can show. */
const inOwnFolder = (...lines: string[]): string =>
  ['dir="$RUNNER_TOOL_CACHE/dev-genius/$NAME"', ...lines, 'echo "$dir/bin" >> "$GITHUB_PATH"'].join("\n");
const BY_NPM = inOwnFolder('npm install --global --prefix "$dir" --no-audit --no-fund -- "$PACKAGE"');
const BY_PIP = inOwnFolder(
  'python3 -m venv --clear "$dir/venv"',
  '"$dir/venv/bin/python" -m pip install --quiet --disable-pip-version-check -- "$PACKAGE"',
  'mkdir -p "$dir/bin" && ln -sf "$dir/venv/bin/$NAME" "$dir/bin/$NAME"',
);
// The variable outranks rust-toolchain.toml, which may name a toolchain that the sandbox could not fetch.
const BY_RUSTUP = `command -v rustup >/dev/null || exec cargo --version
rustup toolchain install "$VERSION" --no-self-update \${COMPONENTS:+--component "$COMPONENTS"} \${TARGETS:+--target "$TARGETS"}
echo "RUSTUP_TOOLCHAIN=$VERSION" >> "$GITHUB_ENV"`;

function byAction(name: keyof typeof ACTIONS, usual: string, inputs: Record<string, string> = {}) {
  return (version = usual): SetupStep => ({ uses: ACTIONS[name], with: { [`${name}-version`]: version, ...inputs } });
}

function byNpm(name: string, usual: string, packageOf = (_range: string): string => name): Known {
  return {
    probe: [name, "--version"],
    setUp: (version = usual) => ({ run: BY_NPM, env: { NAME: name, PACKAGE: `${packageOf(version)}@${version}` } }),
  };
}

function byPip(name: string): Known {
  return {
    probe: [name, "--version"],
    setUp: (version = "*") => ({ run: BY_PIP, env: { NAME: name, PACKAGE: `${name}${pipConstraint(version)}` } }),
  };
}

const listed = (names: string[] = []): string => names.filter((name) => /^[a-z][\w.-]*$/.test(name)).join();

/** By name, each after those that it is installed with. */
export const KNOWN: ReadonlyMap<string, Known> = new Map(
  Object.entries<Known>({
    node: {
      probe: ["node", "--version"],
      names: /^(lts\/(\*|-\d|[a-z]+)|latest|current|node)$/,
      // The action asks Yarn for its version, and Yarn would hand over to a script that the repository names.
      setUp: (version) => ({
        ...byAction("node", "24", { "package-manager-cache": "false" })(version),
        env: { YARN_IGNORE_PATH: "1" },
      }),
    },
    npm: byNpm("npm", "11"),
    pnpm: byNpm("pnpm", "10"),
    // Yarn 1 hands over to a release that the repository keeps; later ones are published under another name.
    yarn: byNpm("yarn", "1", (range) => (leastMajor(range) > 1 ? "@yarnpkg/cli-dist" : "yarn")),
    bun: { probe: ["bun", "--version"], names: /^canary$/, setUp: byAction("bun", "latest", { "no-cache": "true" }) },
    deno: { probe: ["deno", "--version"], names: /^(lts|canary)$/, setUp: byAction("deno", "2.x", { cache: "false" }) },
    python: {
      probe: ["python3", "--version"],
      names: /^(pypy-?3\.\d+|3\.\d+(\.\d+)?t|3\.\d+t?-dev)$/,
      setUp: byAction("python", "3.x"),
    },
    ...Object.fromEntries(["uv", "poetry", "pdm", "pipenv", "hatch", "tox", "nox"].map((name) => [name, byPip(name)])),
    go: { probe: ["go", "version"], names: /^(old)?stable$/, setUp: byAction("go", "stable", { cache: "false" }) },
    rust: {
      probe: ["cargo", "--version"],
      names: /^(stable|(beta|nightly)(-\d{4}-\d\d-\d\d)?)$/,
      releases: [],
      // rustup knows a toolchain by the name that it was installed under.
      isAlwaysSetUp: true,
      setUp: (version, { components, targets }) => ({
        run: BY_RUSTUP,
        env: { VERSION: version ?? "stable", COMPONENTS: listed(components), TARGETS: listed(targets) },
      }),
    },
    java: {
      probe: ["java", "-version"],
      // Such as 1.8, temurin-21.0.2+13 or 21.0.2-tem. Vendors number their builds apart, so only the release counts.
      plain: (version) => /^(?:[a-z][a-z\d-]*-)?(?:1\.)?(\d+)/.exec(version)?.[1] ?? version,
      setUp: (version, { distribution = "" }) =>
        byAction("java", "21", {
          distribution: JDKS.test(distribution) ? distribution : "temurin",
          "overwrite-settings": "false",
        })(version),
    },
    maven: { probe: ["mvn", "--version"], package: "maven" },
    gradle: {
      probe: ["gradle", "--version"],
      releases: [],
      setUp: byAction("gradle", "current", {
        "cache-disabled": "true",
        "validate-wrappers": "false",
        "add-job-summary": "never",
      }),
    },
    dotnet: {
      probe: ["dotnet", "--version"],
      names: /^\d+\.\d\.\dxx$/,
      releases: ["10.0", "9.0", "8.0", "7.0", "6.0"],
      setUp: byAction("dotnet", "10.0"),
    },
    ruby: {
      probe: ["ruby", "--version"],
      plain: (version) => version.replace(/^ruby-|-?p\d+$/g, ""),
      names: /^(head|(jruby|truffleruby)(-[\d.]+|-head)?)$/,
      releases: ["4.0", "3.4", "3.3", "3.2", "3.1", "3.0", "2.7"],
      // Ubuntu's comes without Bundler.
      isAlwaysSetUp: true,
      setUp: byAction("ruby", "ruby", { bundler: "default", "bundler-cache": "false" }),
    },
    php: {
      probe: ["php", "--version"],
      // The action knows only the newest patch of each release.
      plain: (version) => version.replace(/^(\d+\.\d+)\.\d+$/, "$1"),
      releases: ["8.5", "8.4", "8.3", "8.2", "8.1", "8.0", "7.4", "7.3", "7.2"],
      // The action would write the token into Composer's settings.
      setUp: byAction("php", "latest", { "github-token": "" }),
    },
    composer: { probe: ["composer", "--version"], package: "composer" },
    perl: { probe: ["perl", "--version"], package: "perl" },
    cmake: { probe: ["cmake", "--version"], package: "cmake" },
    bats: { probe: ["bats", "--version"], package: "bats" },
    just: { probe: ["just", "--version"], setUp: byAction("just", "*") },
  }),
);

/** `range` as the toolchain's set-up takes it. Undefined if it has no such release. */
export function askedFor({ releases }: Known, range: string): string | undefined {
  return releases ? releaseIn(range, releases) : range;
}
