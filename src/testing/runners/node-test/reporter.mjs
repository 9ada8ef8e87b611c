import { appendFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const LIMIT = 4000;

function describe(error) {
  const cause = error?.cause ?? error;
  return `${cause?.stack ?? cause?.message ?? cause}`;
}

export default async function* report(events) {
  const files = new Map();
  const entry = (name) => {
    const file = resolve(name);
    if (!files.has(file)) files.set(file, { file, tests: [], errors: [], stderr: "" });
    return files.get(file);
  };
  const path = [];
  let running;
  // Under --test-force-exit, Node 20 exits without ending the events.
  process.on("exit", () => writeFileSync(process.env.DG_REPORT, JSON.stringify([...files.values()])));

  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") {
      const from = entry(data.file);
      if (type === "test:stdout") running = from;
      else from.stderr = (from.stderr + data.message).slice(-LIMIT);
      if (data.message.trim()) yield data.message;
    }
    if (type === "test:diagnostic" && data.message.includes("threshold")) yield `${data.message}\n`;
    if (type === "test:start") path.splice(data.nesting, path.length, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    appendFileSync(`${process.env.DG_RUN_FOLDER}/pulse`, ".");

    const { error, type: kind } = data.details;
    const flagged = [data.skip, data.todo].some((flag) => flag !== undefined && flag !== false);
    const failed = type === "test:fail" && data.todo === undefined;
    if (data.nesting === 0 && data.file && resolve(data.name) === data.file) {
      // The file itself: it passes when it is empty, and fails when it crashes.
      const whole = entry(data.file);
      if (failed && error.failureType !== "subtestsFailed") whole.errors.push(whole.stderr || describe(error));
      continue;
    }

    const owner = running ?? entry(data.file);
    const names = [...path.slice(0, data.nesting), data.name];
    const text = failed ? describe(error) : "";
    const message = text
      .split("\n")
      .filter((line) => !/^ +at .*node:/.test(line))
      .join("\n")
      .slice(0, LIMIT);
    if (failed) yield `failed: ${names.join(" > ")}\n${message}\n`;
    if (kind === "suite") {
      if (failed && error.failureType !== "subtestsFailed") owner.errors.push(message);
    } else if (failed) {
      const snapshot = text.includes("node:internal/test_runner/snapshot");
      owner.tests.push({ names, status: "failed", message, snapshot });
    } else owner.tests.push({ names, status: flagged ? "skipped" : "passed" });
  }
}
