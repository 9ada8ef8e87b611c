import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { gzipModule } from "./scripts/build.js";

/** Loads prompts and other assets as strings, as the bundle does. */
const assetsAsText = {
  name: "assets-as-text",
  enforce: "pre",
  load: (id) => (/\/src\/.*\.(md|txt)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
};

const gzipImports = {
  name: "gzip",
  enforce: "pre",
  resolveId: (id) => (id.endsWith("?gzip") ? `\0${id}` : null),
  load: (id) => (id.endsWith("?gzip") ? gzipModule(id.slice(1)) : null),
};

export default defineConfig({
  plugins: [assetsAsText, gzipImports],
  test: {
    include: ["test/**/*.test.js"],
    globalSetup: ["test/support/build-once.js"],
    setupFiles: ["test/support/setup.js"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: "100%",
  },
});
