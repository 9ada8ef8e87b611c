import type { StepNotRun } from "../../domain/outputs/quality.ts";

// A check can pass here with a command of its own, while the one that CI has for it never ran.

const NAMED: Record<string, RegExp> = {
  lint: /lint|clippy|ruff|rubocop|flake8|biome|staticcheck|shellcheck|checkstyle|phpcs|reviewdog|\bvet\b/i,
  format: /format|fmt|prettier|\bblack\b|isort|spotless|cs-fixer|ruff|biome|rubocop|golangci|(super|mega)-?linter/i,
  types: /type-?check|\btypes\b|\btsc\b|mypy|pyright|phpstan|psalm/i,
  build: /build|compile|goreleaser/i,
  tests:
    /(?<![a-z])(tests?|specs?|e2e)\b|pytest|jest|vitest|mocha|rspec|phpunit|nextest|cypress|playwright|\b[nt]ox\b/i,
};
const CHECKS_NOTHING = /setup|install|login|credentials|download-|codeql|labeler|comment|slack|notif|deploy|publish/i;

/** Whether a step may be CI's way to make that check, or to run "tests". One that says nothing of itself may be any. */
export function mayBeOfKind({ text, reason, source }: StepNotRun, kind: string): boolean {
  const name = NAMED[kind === "e2e" ? "tests" : kind];
  const command = text.replace(/@\S+/g, "");
  if (!name) return false;
  if (reason === "base" || reason === "missing") return name !== NAMED.tests;
  if (reason === "fails") return true;
  if (name.test(command)) return true;
  const isUnrelated = reason === "action" ? CHECKS_NOTHING.test(command) : ["publishes", "machine"].includes(reason);
  // Jobs are called "test" whatever they do, and tests are rarely an action.
  if (isUnrelated || (reason === "action" && name === NAMED.tests)) return false;
  const isNamed = Object.values(NAMED).some((other) => other.test(command));
  return !isNamed || (name !== NAMED.tests && name.test(source.place ?? ""));
}
