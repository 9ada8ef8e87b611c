import { posix } from "node:path";
import type { Machine, Mirror } from "../../workspace/sandbox/network/mirrors.ts";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, hasTests } from "../view.ts";
import type { Ecosystem } from "./ecosystem.ts";

async function mirror({ ask }: Machine): Promise<Mirror> {
  const all = JSON.parse(await ask("go", "env", "-json", "GOPROXY", "GOSUMDB", "GONOPROXY", "GONOSUMDB"));
  const isUsual = all.GOPROXY === "https://proxy.golang.org,direct";
  const lines = isUsual ? [] : Object.entries(all).map((pair) => pair.join("="));
  return { file: ".config/go/env", text: lines.join("\n") };
}

export const go: Ecosystem = {
  name: "Go",
  manifests: ["go.mod"],
  files: [
    { name: /go\.(mod|work)/, kind: "list" },
    { name: /go(\.work)?\.sum/, kind: "lockfile", sources: (text) => text.replace(/^(?=\S)/gm, "https://") },
  ],
  version: "go version",
  installs: {
    own: /^go (mod (download|verify|tidy)|get( -\w+)*( \.\S*)?$)/,
    other: /^go (get|install \S+@|mod vendor)/,
  },
  projects: (view) =>
    foldersWith(view, /^go\.mod$/).map((dir) => ({
      dir,
      test: dir === "." || hasTests(view, dir, /\.go$/) ? "go test ./..." : null,
      setup: ({ texts }) =>
        /^require\b/m.test(texts.get(posix.join(dir, "go.mod")) ?? "") ? { install: "go mod download" } : null,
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
  starter: { name: "go", runner: "go test", test: "go test ./...", files: { "go.mod": "module app\n\ngo 1.22\n" } },
  mirrors: [mirror],
};
