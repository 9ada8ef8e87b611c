import type { View } from "../view.ts";
import { ava } from "./ava.ts";
import { bats } from "./bats.ts";
import { bun } from "./bun.ts";
import { cargoTest } from "./cargo-test.ts";
import { ctest } from "./ctest/index.ts";
import { deno } from "./deno.ts";
import { django } from "./django.ts";
import { dotnetTest } from "./dotnet-test.ts";
import { goTest } from "./go-test.ts";
import { gradle } from "./gradle/index.ts";
import { jest } from "./jest/index.ts";
import { maven } from "./maven.ts";
import { mocha } from "./mocha/index.ts";
import { nodeTest } from "./node-test/index.ts";
import { phpunit } from "./phpunit.ts";
import { prove } from "./prove.ts";
import { pytest } from "./pytest/index.ts";
import { minitest, rake, rspec } from "./ruby/index.ts";
import type { Runner } from "./runner.ts";
import { tap } from "./tap.ts";
import { tape } from "./tape.ts";
import { unittest } from "./unittest/index.ts";
import { vitest } from "./vitest/index.ts";

/** The first to recognise a command, or a project, has it. */
export const RUNNERS: Runner[] = [
  nodeTest,
  vitest,
  jest,
  mocha,
  ava,
  tape,
  tap,
  bun,
  deno,
  bats,
  prove,
  django,
  pytest,
  unittest,
  goTest,
  cargoTest,
  maven,
  gradle,
  rspec,
  minitest,
  rake,
  phpunit,
  dotnetTest,
  ctest,
];

export const RUNNER_MODULES = RUNNERS.flatMap(({ modules = [] }) => modules);

/** How to run the tests of a project whose manifest does not say. */
export async function runnerFor(
  ecosystem: string,
  view: View,
  dir: string,
  tests: string[],
): Promise<{ command: string; package?: string } | null> {
  for (const { project } of RUNNERS) {
    const command = project?.ecosystem === ecosystem && (await project.command(view, dir, tests));
    if (command) return { command, package: project.package };
  }
  return null;
}
