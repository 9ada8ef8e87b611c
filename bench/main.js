import { availableParallelism, cpus, loadavg } from "node:os";
import { Argument, program } from "commander";
import { buildAndInstall } from "../test/support/install.js";
import { removeTempDirs, tempDir } from "../test/support/repos.js";

// Each is a file of measures/ whose `measure(built)` gives rows of `{what, value, most | least}`. A row may have no target.
const USUAL = ["start", "feature", "bug", "revise", "cache", "tokens", "large", "search", "log", "verify", "recipe"];
const WHEN_NAMED = ["app", "commands"];

program
  .name("npm run bench --")
  .addArgument(
    new Argument("[measures...]").choices([...USUAL, ...WHEN_NAMED]).default(USUAL, "all but app and commands"),
  )
  .parse();

const shown = (number) => number.toLocaleString("en", { maximumFractionDigits: 2 });

function report({ what, value, most, least }) {
  const target = most !== undefined ? `at most ${shown(most)}` : least !== undefined ? `at least ${shown(least)}` : "";
  const holds = value <= (most ?? Infinity) && value >= (least ?? -Infinity);
  console.log(`| ${what} | ${shown(value)} | ${target} | ${holds ? target && "yes" : "NO"} |`);
  if (!holds) process.exitCode = 1;
}

try {
  const built = tempDir();
  await buildAndInstall(built);
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`;
  console.log(
    `Node ${process.versions.node}, ${machine}\n\n| Measure | Value | Target | Holds |\n| --- | --- | --- | --- |`,
  );
  for (const name of program.processedArgs[0]) {
    try {
      const { measure } = await import(`./measures/${name}.js`);
      for await (const row of await measure(built)) report(row);
    } catch (error) {
      console.log(`| ${name} | not measured | | NO |`);
      console.error(error);
      process.exitCode = 1;
    }
  }
} finally {
  removeTempDirs();
}
