import { foldersWith, hasTests, outermost, type Project, pathsUnder, type View } from "./project.ts";

export function compiledProjects(view: View): Project[] {
  const go = foldersWith(view, /^go\.mod$/).map(
    (dir): Project => ({
      kind: "go",
      dir,
      test: dir === "." || hasTests(view, dir, /\.go$/) ? "go test ./..." : null,
      version: "go version",
      setup: ({ texts }) =>
        /^require\b/m.test(texts.get(dir === "." ? "go.mod" : `${dir}/go.mod`) ?? "")
          ? { install: "go mod download" }
          : null,
    }),
  );
  const rust = outermost(foldersWith(view, /^Cargo\.toml$/)).map(
    (dir): Project => ({
      kind: "rust",
      dir,
      test: pathsUnder(view, dir).some((path) => path.endsWith(".rs")) ? "cargo test --workspace" : null,
      version: "cargo --version",
      // Each run has a new checkout, but the dependencies need to be built only once.
      environment: ['[ -z "$DG_CACHE" ] || export CARGO_TARGET_DIR="$DG_CACHE/target"'],
      setup: () => ({ install: "cargo fetch && git clean -qfx Cargo.lock" }),
    }),
  );
  const maven = outermost(foldersWith(view, /^pom\.xml$/)).map(
    (dir): Project => ({
      kind: "maven",
      dir,
      test: "mvn test",
      version: "java -version",
      // Surefire fetches a part of itself only once it has tests to run.
      setup: () => ({
        install: "mvn -B -q test -Dmaven.test.failure.ignore=true && git clean -qfdx '*target/*' 'target'",
      }),
    }),
  );
  return [...go, ...rust, ...maven];
}
