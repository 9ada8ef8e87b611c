import { join, posix } from "node:path";
import { parse, stringify } from "smol-toml";
import { z } from "zod";
import type { Toolchain } from "../../domain/outputs/recipe.ts";
import { type Machine, type Mirror, pick } from "../../workspace/sandbox/network/mirrors.ts";
import { quote } from "../script.ts";
import { isTestSupport } from "../sides.ts";
import { nearestFiles, toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, outermost, pathsUnder, type View } from "../view.ts";
import type { Adding, Ecosystem, Setup, StarterKit } from "./ecosystem.ts";
import { choice, isInTarget, readText, tomlAt, tomlList, withoutRemarks } from "./shared.ts";

const LISTS = ["dependencies", "dev-dependencies", "build-dependencies", "target", "workspace.dependencies", "patch"];
const TURNED_OFF = /^\s*(test|doctest|harness|autotests|debug-assertions|overflow-checks)\s*=\s*false/gm;

const Names = z.array(z.string()).optional();
const RustupFile = z.object({ channel: z.string().optional(), components: Names, targets: Names }).catch({});

async function mirror({ env, home }: Machine): Promise<Mirror> {
  const folder = env.CARGO_HOME ?? join(home, ".cargo");
  const all = await readText(folder, "config.toml").catch(() => readText(folder, "config"));
  const text = stringify(pick(parse(all), /^(source|registries)$/));
  // A source that is a folder of the machine would be missing.
  const isLocal = /^(directory|local-registry) =/m.test(text);
  return { file: ".cargo/config.toml", text: isLocal ? "" : text, needsSignIn: /token|credential/.test(all) };
}

async function toolchains(view: View, dir: string): Promise<Toolchain[]> {
  const [own] = await nearestFiles(view, dir, ["rust-toolchain", "rust-toolchain.toml"]);
  if (!own) return [await toolchainOf(view, dir, "rust", { file: posix.join(dir, "Cargo.toml") })];
  const [file, text] = own;
  const { channel, ...parts } = RustupFile.parse(tomlAt(text, "toolchain") ?? { channel: text.trim() });
  return [{ name: "rust", version: channel, ...parts, source: { kind: "manifest", file } }];
}

// The machine's own folder of toolchains is read-only.
const FETCHED_RUST = choice("fetched-rust", 'export RUSTUP_HOME="$HOME/.dg-rustup"');
const OWN_RUST = choice("machine-rust", `export RUSTUP_TOOLCHAIN="$(cd / && rustup default | cut -d' ' -f1)"`);

function tooOld(output: string): { cause: string } | undefined {
  const sign = /lock file version|feature `edition\d+` is required|requires rustc/;
  return sign.test(output) ? { cause: "The machine's Rust is too old for the project." } : undefined;
}

/** A toolchain that rust-toolchain.toml names and the machine lacks is fetched. Failing that, the machine's is tried. */
function withToolchain(install: string): Setup {
  const own = { install: `${OWN_RUST.make} && ${install}`, mend: tooOld };
  const fetched: Setup = {
    install: `RUSTUP_HOME="$HOME/.dg-rustup" rustup toolchain install --no-self-update && ${FETCHED_RUST.make} && ${install}`,
    mend: () => ({ cause: "It cannot be fetched.", remedy: "Trying the machine's.", next: own }),
  };
  const cause = "The machine lacks the Rust toolchain that the project names.";
  return {
    install,
    mend: (output) =>
      /syncing channel updates|toolchain '.*' is not installed|\.rustup\b|downloading component/.test(output)
        ? { cause, remedy: "Fetching it.", next: fetched }
        : tooOld(output),
  };
}

const isVendored = ({ files }: View): boolean =>
  [...files.keys()].some((path) => path.endsWith("/.cargo-checksum.json") && !isTestSupport(path));

const adding: Adding = {
  manifests: /(^|\/)Cargo\.toml$/,
  names: /^[A-Za-z][\w-]*$/,
  example: "serde",
  add(view, manifest, { name, version, dev }) {
    if (!tomlAt(view.texts.get(manifest), "package"))
      return { refusal: `${manifest} has no package, so name a member's` };
    if (isVendored(view)) return { refusal: "the crates are vendored, so a person must add it" };
    const crate = quote(version === "latest" ? name : `${name}@${version.replace(/^[v^]/, "")}`);
    // An older Cargo updates the lockfile only at its next command.
    return {
      dir: posix.dirname(manifest),
      setup: withToolchain(`cargo add ${dev ? "--dev " : ""}${crate} && cargo fetch`),
    };
  },
};

const starter: StarterKit = {
  name: "rust",
  source: /\.rs$/,
  start: ({ paths }) => ({
    runner: "cargo test",
    test: "cargo test --workspace",
    guide: "Tests go in a #[cfg(test)] module of a source file or, for a library, in tests/*.rs.",
    files: {
      "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
      ".gitignore": "/target\n",
      // Cargo refuses a package with nothing to build.
      ...(!paths.some((path) => path.endsWith(".rs")) && { "src/lib.rs": "" }),
    },
  }),
};

export const rust: Ecosystem = {
  name: "Rust",
  manifests: ["Cargo.toml"],
  files: [
    { ...tomlList(/Cargo\.toml/, LISTS), tests: (text) => `${text.match(TURNED_OFF) ?? ""}`, isBuild: true },
    { name: /Cargo\.lock/, kind: "lockfile" },
    { name: /\.cargo\/config(\.toml)?/, sources: withoutRemarks },
  ],
  version: "cargo --version",
  hosts: ["crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org"],
  installs: {
    own: /^cargo (fetch|generate-lockfile)/,
    toolchain: /^rustup (?!component|target|run)/,
    other: /^(rustup (?!run)|cargo (\+\S+ )?(b?install|update))/,
  },
  // The toolchain is the machine's, and only `cargo test` reports here.
  adapt: (command) =>
    command
      .replace(/\bcargo \+\S+/, "cargo")
      .replace(/\bcargo (nextest run|llvm-cov( nextest| test)?(?! report| clean))\b.*/, (line) =>
        line
          .replace(/nextest run|llvm-cov( nextest| test)?/, "test")
          .replace(/ --(profile|retries|output-path|no-tests)[ =]\S+| --(lcov|codecov|html|no-report|branch)\b/g, ""),
      ),
  projects: (view) =>
    outermost(foldersWith(view, /^Cargo\.toml$/)).map((dir) => ({
      dir,
      test: pathsUnder(view, dir).some((path) => path.endsWith(".rs")) ? "cargo test --workspace" : null,
      // Each run has a new checkout, but the dependencies need to be built only once.
      environment: [
        '[ -z "$DG_CACHE" ] || export CARGO_TARGET_DIR="$DG_CACHE/target"',
        FETCHED_RUST.recall(dir),
        OWN_RUST.recall(dir),
      ],
      setup: (own) => withToolchain(isVendored(own) ? "cargo --version" : "cargo fetch && git clean -qfx Cargo.lock"),
    })),
  toolchains,
  isLitter: (path, files) =>
    isInTarget(path, files, "Cargo.toml") || (/(^|\/)Cargo\.lock$/.test(path) && !isTestSupport(path)),
  linter: "cargo clippy",
  packs: { "Cargo.toml": (text) => /^(axum|actix-web|rocket)\b/m.test(text) && "api-only" },
  mirrors: [mirror],
  adding,
  starter,
};
