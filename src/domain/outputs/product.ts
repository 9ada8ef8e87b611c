import { z } from "zod";
import { Path } from "./pages.ts";
import { Text } from "./plan.ts";

/** How to run what the repository builds. */
export const Product = z.strictObject({
  build: Text.optional().describe("The command that builds the product, if it needs one."),
  start: Text.describe("The command that serves HTTP on the port in $PORT, and stays in the foreground."),
  health: Path.default("/").describe("The path that answers GET with a 2xx status once the product is ready."),
  pages: z.array(Path).max(10).default([]).describe("The paths of the pages that Lighthouse measures."),
  api: z.array(Path).max(20).default([]).describe("The API paths whose answers to GET are timed."),
});
export type Product = z.infer<typeof Product>;
