import { posix } from "node:path";
import { quote } from "../script.ts";
import { isAside } from "../view.ts";
import type { Ecosystem } from "./ecosystem.ts";

/** Its own source and that of its libraries, which projects copy in, and samples for tests to run. */
const NOT_OWN = /(^|\/)(bats-\w+|test_helper|libs?|fixtures?|testdata)\//;

/** Shell scripts, which have no manifest. */
export const bats: Ecosystem = {
  name: "bats",
  manifests: ["test/*.bats"],
  files: [],
  version: "bats --version",
  projects({ files }, isAlone) {
    const own = [...files.keys()].filter((path) => path.endsWith(".bats") && !isAside(path) && !NOT_OWN.test(path));
    const folders = [...new Set(own.map(posix.dirname))].map((dir) =>
      /^[\w./][\w./-]*$/.test(dir) ? dir : quote(`./${dir}`),
    );
    // Beside another project they mostly try what it builds, which only its CI can tell how to do.
    return isAlone && own.length > 0 ? [{ dir: ".", test: `bats ${folders.join(" ")}`, setup: () => null }] : [];
  },
  isLastResort: true,
  toolchains: async () => [{ name: "bats", source: { kind: "manifest" } }],
};
