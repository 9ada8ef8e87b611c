import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

/** Loads prompts and other assets as strings, as the bundle does. */
const assetsAsText = {
  name: "assets-as-text",
  enforce: "pre",
  load: (id) => (/\/src\/.*\.(md|txt)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
};

export default defineConfig({
  plugins: [assetsAsText],
  test: {
    include: ["test/**/*.test.js"],
    globalSetup: ["test/support/build-once.js"],
    setupFiles: ["test/support/setup.js"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: "100%",
  },
});
