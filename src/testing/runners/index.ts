import { cargoTest } from "./cargo-test.ts";
import { goTest } from "./go-test.ts";
import { jest } from "./jest/index.ts";
import { maven } from "./maven.ts";
import { mocha } from "./mocha/index.ts";
import { nodeTest } from "./node-test/index.ts";
import { pytest } from "./pytest/index.ts";
import type { Runner } from "./runner.ts";
import { unittest } from "./unittest/index.ts";
import { vitest } from "./vitest/index.ts";

export { junit as FALLBACK } from "./junit.ts";

/** The first to recognise a command, or a project, has it. */
export const RUNNERS: Runner[] = [nodeTest, vitest, jest, mocha, pytest, unittest, goTest, cargoTest, maven];
