import { posix } from "node:path";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, isUnder, outermost, type View } from "../view.ts";
import type { Ecosystem, Project } from "./ecosystem.ts";

const ADDS_TESTS = /\b(\w*add_tests?|\w+_discover_tests|enable_testing)\s*\(|\binclude\s*\(\s*CTest\b/i;
const FETCHES = /\b(FetchContent_Declare|CPM(Add|Find)Package)\s*\([^)]*\)/gi;
/** Such as FMT_TEST and BUILD_TESTS, and not the switch of one kind of test, such as FMT_CUDA_TEST. */
const TESTS_SWITCH = /^([a-z\d]+_|.*(build|enable|with)_?)?(unit_?)?test(s|ing)?$/i;
const NO_TESTS_SWITCH = /(^|_)(no|skip|disable|without|system|external|install|fuzz\w*|cuda|perf\w*|long|slow)_/i;

/**
 * Each run has a clean checkout, in which unchanged files keep their times. So the first call of cmake puts back what the
 * runner kept in `$DG_BUILDS`: the last build, before its tests ran, of a tree with the same paths and CMake files.
 */
const EARLIER_BUILD = `if [ -n "$DG_CACHE" ] && command -v cmake >/dev/null; then
  dg_paths() { find . -name .git -prune -o -type f "$@"; }
  dg_key=$({ dg_paths -print; dg_paths '(' -name 'CMake*' -o -name '*.cmake' ')' -exec cksum {} +; } | sort | cksum)
  export DG_BUILDS="$DG_CACHE/cmake-\${dg_key// /-}"
  cmake() {
    if mkdir "$DG_RUN_FOLDER/restored" 2>/dev/null && [ -d "$DG_BUILDS" ]; then cp -a "$DG_BUILDS/." "$DG_ROOT"; fi
    # The runner builds that folder itself, and of a few files' tests only what they need.
    if [ "$1" = --build ] && [ $# = 2 ] && [ "$(head -c 1 "$DG_RUN_FOLDER/files.json")" = [ ]; then
      [ -f "$DG_BUILDS$(cd "$2" && echo "\${PWD#"$DG_ROOT"}")/CMakeCache.txt" ] && return 0
    fi
    command cmake "$@"
  }
  export -f cmake
fi`;

const code = (text: string): string => text.replace(/^\s*#.*/gm, "");
const fetches = (text: string): string => `${code(text).match(FETCHES) ?? ""}`.replace(/\s+/g, " ");
/** What lets a failing test pass, or keeps it from running. */
const excuses = (text: string): string =>
  `${code(text).match(/\b(DISABLED|WILL_FAIL|SKIP_RETURN_CODE|(PASS|FAIL|SKIP)_REGULAR_EXPRESSION)\s+("[^"]*"|[^\s)]+)/g) ?? ""}`;

function projectIn(view: View, dir: string): Project {
  const all = [...view.texts].filter(([path]) => /(CMakeLists\.txt|\.cmake)$/.test(path) && isUnder(path, dir));
  const text = code(all.map(([, one]) => one).join("\n"));
  const top = code(view.texts.get(posix.join(dir, "CMakeLists.txt")) ?? "");
  // A switch need not be declared.
  const switches = [...top.matchAll(/\b(?:(?:cmake_dependent_)?option|if)\s*\(\s*(\w+)/gi)]
    .map(([, name = ""]) => name)
    .filter((name) => TESTS_SWITCH.test(name) && name !== "TEST" && !NO_TESTS_SWITCH.test(name));
  const isTaken = [...view.files.keys()].some((path) => isUnder(path, posix.join(dir, "build")));
  const build = isTaken ? "cmake-build" : "build";
  const configure = [`cmake -S . -B ${build}`, ...[...new Set(switches)].map((name) => `-D${name}=ON`)].join(" ");
  const needsNetwork = fetches(text) !== "";
  const offline = needsNetwork ? " -DFETCHCONTENT_FULLY_DISCONNECTED=ON" : "";
  // The rest of a build names its own folder, and so cannot be copied to another.
  const keepSources = `find ${build} -mindepth 1 -maxdepth 2 ! -path ${build}/_deps ! -path '${build}/_deps/*-src' -prune -exec rm -rf {} +`;
  return {
    dir,
    test: ADDS_TESTS.test(text)
      ? `${configure}${offline} && cmake --build ${build} && ctest --test-dir ${build}`
      : null,
    environment: ['export CMAKE_BUILD_PARALLEL_LEVEL="$(getconf _NPROCESSORS_ONLN)"', EARLIER_BUILD],
    setup: () => (needsNetwork ? { install: `${configure} && ${keepSources}` } : null),
    borrow: () => null,
  };
}

function isInBuild(path: string, files: ReadonlyMap<string, unknown>): boolean {
  const folder = posix.dirname(path);
  return folder !== "." && (files.has(`${folder}/CMakeCache.txt`) || isInBuild(folder, files));
}

export const cmake: Ecosystem = {
  name: "CMake",
  manifests: ["CMakeLists.txt"],
  files: [{ name: /CMakeLists\.txt|[^/]+\.cmake/, sources: fetches, tests: excuses, isBuild: true }],
  version: "cmake --version; cc --version",
  projects: (view) => outermost(foldersWith(view, /^CMakeLists\.txt$/)).map((dir) => projectIn(view, dir)),
  toolchains: async (view, dir) => [await toolchainOf(view, dir, "cmake", { file: posix.join(dir, "CMakeLists.txt") })],
  installed: /(^|\/)_deps(\/|$)/,
  isLitter: (path, files) =>
    /(^|\/)(CMakeFiles\/|Testing\/Temporary\/|CMakeCache\.txt$)/.test(path) || isInBuild(path, files),
};
