export { editTools } from "./edit.ts";
export { readTools } from "./read.ts";
export { runTool } from "./run.ts";
