import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { brotliModule } from "./scripts/build.js";
import { LEAN_MALLOC } from "./test/support/malloc.js";

/** Loads prompts and templates as strings, as the bundle does. */
const assetsAsText = {
  name: "assets-as-text",
  enforce: "pre",
  load: (id) => (/\/src\/.*\.md$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
};

const brotliImports = {
  name: "brotli",
  enforce: "pre",
  resolveId: (id) => (id.endsWith("?brotli") ? `\0${id}` : null),
  load: (id) => (id.endsWith("?brotli") ? brotliModule(id.slice(1)) : null),
};

const project = (name, options) => ({
  plugins: [assetsAsText, brotliImports],
  test: {
    name,
    // Vitest would otherwise empty a style sheet, even one that is imported as text.
    css: true,
    // Loading and warming up the source and the stand-ins takes seconds, so one process serves many files.
    isolate: false,
    env: LEAN_MALLOC,
    setupFiles: ["test/support/setup.js"],
    testTimeout: 600_000,
    hookTimeout: 180_000,
    ...options,
  },
});

/** Many whole runs each, which together would take `npm test` well past a few minutes. */
const LONG = "test/**/*.long.test.js";
const FAULTS = "test/faults/*.test.js";
/**
 * The long files that `.ci/run` gives to Node 24, with the faults: those about Node's own test runner, and a use
 * of each bundle. conda-forge's Node 24 takes three times as long to start as Node 20, so it gets no more than these.
 */
const RUNTIME = [
  "test/{proof/table,testing/projects,quality/tools}.long.test.js",
  "test/{e2e/enterprise,app/dockerfile}.long.test.js",
];

/** Files go largest first, but these are short and take long. */
const SLOW = /(histories|interference\.long)\.test\.js$/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

export default defineConfig({
  test: {
    globalSetup: ["test/support/build-once.js"],
    // More than there are cores, since a run spends a third of its time waiting on timers and sockets.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      project("quick", { include: ["test/**/*.test.js"], exclude: [LONG, FAULTS], testTimeout: 180_000 }),
      project("long", { include: [LONG], exclude: RUNTIME }),
      project("runtime", { include: RUNTIME }),
      // Some move the clock, and a GitHub client that has seen a later day waits for it.
      project("faults", { include: [FAULTS], exclude: [LONG], isolate: true }),
    ],
  },
});
