import { CommanderError } from "commander";
import { asProblem } from "../domain/errors/problem.ts";
import { stopFor } from "../domain/events.ts";
import { stopLines } from "../report/terminal/lines.ts";
import { Secrets } from "../workspace/secrets.ts";
import { EXIT } from "./exit.ts";
import { githubTokens } from "./origin.ts";
import { createProgram } from "./program.ts";
import { Terminal } from "./terminal.ts";

const secrets = new Secrets([process.env.ANTHROPIC_API_KEY, process.env.DEV_GENIUS_REGISTRY_TOKEN, ...githubTokens()]);
const terminal = new Terminal(secrets);

// A reader such as `head` may close the pipe early, or the terminal may go. Neither must end a run in the middle of a step.
for (const stream of [process.stdout, process.stderr])
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });

try {
  await createProgram(terminal, secrets).parseAsync();
} catch (error) {
  // Commander has already said what was wrong.
  if (!(error instanceof CommanderError)) terminal.warn(...stopLines(stopFor(asProblem(error))).filter(Boolean));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.done : EXIT.usage;
}
