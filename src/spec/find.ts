export { findSpecs, specAt } from "./layouts.ts";
export { specsNamedIn } from "./named.ts";
