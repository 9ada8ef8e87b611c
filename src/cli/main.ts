import { runProgram } from "./program.ts";

// A reader such as `head` may close the pipe early, or the terminal may go. Neither must end a run in the middle of a step.
for (const stream of [process.stdout, process.stderr])
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });

await runProgram(process.argv.slice(2));
