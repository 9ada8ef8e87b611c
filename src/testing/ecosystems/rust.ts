import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { type Machine, type Mirror, pick } from "../../workspace/sandbox/network/mirrors.ts";
import { isTestSupport } from "../sides.ts";
import { foldersWith, outermost, pathsUnder } from "../view.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { isInTarget, readText, tomlList, withoutRemarks } from "./shared.ts";

const LISTS = ["dependencies", "dev-dependencies", "build-dependencies", "target", "workspace.dependencies", "patch"];
const TURNED_OFF = /^\s*(test|doctest|harness|autotests|debug-assertions|overflow-checks)\s*=\s*false/gm;

async function mirror({ env, home }: Machine): Promise<Mirror> {
  const folder = env.CARGO_HOME ?? join(home, ".cargo");
  const all = await readText(folder, "config.toml").catch(() => readText(folder, "config"));
  const text = stringify(pick(parse(all), /^(source|registries)$/));
  // A source that is a folder of the machine would be missing.
  const isLocal = /^(directory|local-registry) =/m.test(text);
  return { file: ".cargo/config.toml", text: isLocal ? "" : text, needsSignIn: /token|credential/.test(all) };
}

export const rust: Ecosystem = {
  name: "Rust",
  manifests: ["Cargo.toml"],
  files: [
    { ...tomlList(/Cargo\.toml/, LISTS), tests: (text) => `${text.match(TURNED_OFF) ?? ""}`, isBuild: true },
    { name: /Cargo\.lock/, kind: "lockfile" },
    { name: /\.cargo\/config(\.toml)?/, sources: withoutRemarks },
  ],
  version: "cargo --version",
  projects: (view) =>
    outermost(foldersWith(view, /^Cargo\.toml$/)).map((dir) => ({
      dir,
      test: pathsUnder(view, dir).some((path) => path.endsWith(".rs")) ? "cargo test --workspace" : null,
      // Each run has a new checkout, but the dependencies need to be built only once.
      environment: ['[ -z "$DG_CACHE" ] || export CARGO_TARGET_DIR="$DG_CACHE/target"'],
      setup: () => ({ install: "cargo fetch && git clean -qfx Cargo.lock" }),
    })),
  async toolchain({ files }) {
    const toolchain = files.has("rust-toolchain.toml") || files.has("rust-toolchain") ? "" : " stable";
    return [{ name: "Set up Rust", run: `rustup toolchain install${toolchain} --no-self-update` }];
  },
  isLitter: (path, files) =>
    isInTarget(path, files, "Cargo.toml") || (/(^|\/)Cargo\.lock$/.test(path) && !isTestSupport(path)),
  linter: "cargo clippy",
  packs: { "Cargo.toml": (text) => /^(axum|actix-web|rocket)\b/m.test(text) && "api-only" },
  mirrors: [mirror],
};
