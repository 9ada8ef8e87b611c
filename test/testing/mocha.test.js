import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { mocha } from "../../src/testing/runners/mocha/index.ts";
import { tempDir, writeFiles } from "../support/repos.js";

test.each([
  ["5.2.0", false],
  ["10.8.2", true],
])("Mocha %s is given only the flags that it knows", (version, isSerial) => {
  const cwd = tempDir();
  writeFiles(cwd, { "node_modules/mocha/package.json": JSON.stringify({ version }, null, 2) });
  const words = execFileSync("bash", ["-c", mocha.command(["echo"], { assets: "/a" }).join(" ")], {
    cwd,
    encoding: "utf8",
  });
  expect(words.includes("--no-bail --no-parallel")).toBe(isSerial);
});
