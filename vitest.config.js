import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { gzipModule } from "./scripts/build.js";

/** Loads prompts and templates as strings, as the bundle does. */
const assetsAsText = {
  name: "assets-as-text",
  enforce: "pre",
  load: (id) => (/\/src\/.*\.md$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
};

const gzipImports = {
  name: "gzip",
  enforce: "pre",
  resolveId: (id) => (id.endsWith("?gzip") ? `\0${id}` : null),
  load: (id) => (id.endsWith("?gzip") ? gzipModule(id.slice(1)) : null),
};

/** Many whole runs each, which together would take `npm test` well past a few minutes. */
const LONG = [
  "test/**/*.long.test.js",
  "test/faults/*.test.js",
  "test/e2e/{scenarios,spec,disputes,pull-request}.test.js",
  "test/cli/steering.test.js",
  "test/steps/whole-change.test.js",
  "test/proof/{table,pull-check}.test.js",
  "test/testing/projects.test.js",
];

export default defineConfig({
  plugins: [assetsAsText, gzipImports],
  test: {
    // Vitest would otherwise empty a style sheet, even one that is imported as text.
    css: true,
    globalSetup: ["test/support/build-once.js"],
    setupFiles: ["test/support/setup.js"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: "100%",
    projects: [
      { extends: true, test: { name: "quick", include: ["test/**/*.test.js"], exclude: LONG } },
      { extends: true, test: { name: "long", include: LONG, testTimeout: 600_000 } },
    ],
  },
});
