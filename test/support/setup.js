import { syncBuiltinESMExports } from "node:module";
import { afterAll, afterEach, vi } from "vitest";
import { throwBreaches } from "../standins/github/published/breaches.js";
import { removeTempDirs } from "./repos.js";

afterEach(throwBreaches);
afterAll(removeTempDirs);
// The next file may run in this process.
afterAll(() => {
  vi.restoreAllMocks().useRealTimers().unstubAllGlobals();
  syncBuiltinESMExports();
});
