import { createContext, Script } from "node:vm";
import { ToolError } from "../tool.ts";

const MILLISECONDS = 2000;
const script = new Script("work()");
const context = createContext();

/** Runs matching whose pattern came from outside. Only V8's watchdog can stop a regex that backtracks without end. */
export function guarded<T>(work: () => T, advice: string): T {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: MILLISECONDS });
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    if (code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || name === "RangeError") throw new ToolError(advice);
    throw error;
  }
}
