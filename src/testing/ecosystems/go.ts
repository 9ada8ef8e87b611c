import { posix } from "node:path";
import type { Machine, Mirror } from "../../workspace/sandbox/network/mirrors.ts";
import { quote } from "../script.ts";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, hasTests, type View } from "../view.ts";
import { boundsOf } from "./adding.ts";
import type { Adding, Ecosystem, Setup } from "./ecosystem.ts";
import { choice } from "./shared.ts";

async function mirror({ ask }: Machine): Promise<Mirror> {
  const all = JSON.parse(await ask("go", "env", "-json", "GOPROXY", "GOSUMDB", "GONOPROXY", "GONOSUMDB"));
  const isUsual = all.GOPROXY === "https://proxy.golang.org,direct";
  const lines = isUsual ? [] : Object.entries(all).map((pair) => pair.join("="));
  return { file: ".config/go/env", text: lines.join("\n") };
}

const OWN_GO = choice("machine-go", "export GOTOOLCHAIN=local");

const isVendored = ({ files }: View, dir: string): boolean =>
  files.has(posix.join(dir, "vendor/modules.txt")) || (files.has("go.work") && files.has("vendor/modules.txt"));

/** Go fetches the toolchain that go.mod names. Failing that, the machine's will do if it is no older than the `go` line. */
function withToolchain(install: string): Setup {
  const tooOld = (output: string): { cause: string } | undefined => {
    const [, wanted, own] = /requires go >= ([\w.]+) \(running go ([\w.]+)/.exec(output) ?? [];
    return wanted ? { cause: `The project needs Go ${wanted}, and the machine has ${own}.` } : undefined;
  };
  const next = { install: `${OWN_GO.make} && ${install}`, mend: tooOld };
  return {
    install,
    mend: (output) =>
      /download go1\.|cannot find "go1\./.test(output)
        ? { cause: "The Go toolchain that go.mod names cannot be fetched.", remedy: "Trying the machine's.", next }
        : tooOld(output),
  };
}

function setupOf(view: View, dir: string): Setup | null {
  const text = view.texts.get(posix.join(dir, "go.mod")) ?? "";
  if (/^require\b/m.test(text) && !isVendored(view, dir)) return withToolchain("go mod download");
  // Since Go 1.21 these lines choose the toolchain, which the tests could not fetch.
  const chooses = /^toolchain\s/m.test(text) || Number(/^go 1\.(\d+)/m.exec(text)?.[1]) > 21;
  return chooses ? withToolchain("go list -m") : null;
}

/** A module of the same repository that stands in for itself is the project's own source. */
function copies(text: string): string[] {
  const owner = `${/^module\s+"?([^\s"]+)/m.exec(text)?.[1]}`.split("/").slice(0, 3).join("/");
  const replaced = [...text.matchAll(/^\s*(?:replace\s+)?([^\s/]\S*)(?:\s+v\S+)?\s*=>\s*(\.\/[^\s.]\S*)/gm)];
  return ["vendor", ...replaced.flatMap(([, name, folder = ""]) => (`${name}/`.startsWith(`${owner}/`) ? [] : folder))];
}

const adding: Adding = {
  manifests: /(^|\/)go\.mod$/,
  names: /^(?!.*\.\.)[a-z0-9][a-z0-9.-]*\.[a-z]+(\/\w[\w.~-]*)*$/,
  example: "github.com/google/uuid",
  add(view, manifest, { name, version }) {
    const dir = posix.dirname(manifest);
    if (isVendored(view, dir)) return { refusal: "Go vendors only what is imported already, so a person must add it" };
    const least = boundsOf(version)?.least;
    // Nothing imports it yet, so Go would mark it as indirect.
    const moduleOf = `go list -e -f '{{with .Module}}{{.Path}}@{{.Version}}{{end}}' ${quote(name)}`;
    const direct = `m=$(${moduleOf}) && { [ -z "$m" ] || { go mod edit -droprequire="\${m%@*}" && go mod edit -require="$m"; }; }`;
    const setup = withToolchain(`go get ${quote(`${name}@${least ? `v${least}` : "latest"}`)} && ${direct}`);
    return { dir, setup, creates: [posix.join(dir, "go.sum")] };
  },
};

export const go: Ecosystem = {
  name: "Go",
  manifests: ["go.mod"],
  files: [
    { name: /go\.mod/, kind: "list", copies },
    { name: /go\.work/, kind: "list" },
    { name: /go(\.work)?\.sum/, kind: "lockfile", sources: (text) => text.replace(/^(?=\S)/gm, "https://") },
    // Go refuses to build when these are at odds with go.mod, so they go wherever it does.
    { name: /vendor\/(modules\.txt|[\w-]+(\.[\w-]+)+\/.+\.(go|s))/, kind: "lockfile", sources: () => "" },
  ],
  version: "go version",
  hosts: ["proxy.golang.org", "sum.golang.org", "storage.googleapis.com"],
  installs: {
    own: /^go (mod (download|verify|tidy)|get( -\w+)*( \.\S*)?$)/,
    other: /^go (get|install \S+@|mod vendor)/,
  },
  // These only reword what `go test` prints.
  adapt: (command) => command.replace(/^((?:\w+=\S* )*)(?:richgo test|gotestsum(?: .*?)? --(?= ))/, "$1go test"),
  projects: (view) =>
    foldersWith(view, /^go\.mod$/).map((dir) => ({
      dir,
      test: dir === "." || hasTests(view, dir, /\.go$/) ? "go test ./..." : null,
      environment: [OWN_GO.recall(dir)],
      setup: (own) => setupOf(own, dir),
    })),
  async toolchains(view, dir) {
    const file = posix.join(dir, "go.mod");
    // The version in go.mod is the oldest that works, and is often too old to be had.
    const least = /^go (\d[\d.]*)/m.exec(view.texts.get(file) ?? "")?.[1];
    return [await toolchainOf(view, dir, "go", { file, version: least && `>=${least}` })];
  },
  checks: { lint: [["go.mod", /^/, "go vet ./..."]], build: [["go.mod", /^/, "go build ./..."]] },
  linter: "go vet ./...",
  packs: {
    "go.mod": (text) => /\b(gin-gonic\/gin|labstack\/echo|go-chi\/chi|gofiber\/fiber)\b/.test(text) && "api-only",
  },
  starter: {
    name: "go",
    source: /\.go$/,
    start: () => ({
      runner: "go test",
      test: "go test ./...",
      guide: "Test files are *_test.go, beside the source.",
      files: { "go.mod": "module app\n\ngo 1.22\n" },
    }),
  },
  mirrors: [mirror],
  adding,
};
