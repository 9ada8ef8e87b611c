import { z } from "zod";
import { BlobId, IMAGE_LIMITS } from "../image.ts";

// After two slashes or a backslash, a URL parser would read another host.
export const Path = z
  .string()
  .trim()
  .min(1)
  .regex(/^\/(?!\/)[^\s\\]*$/, "a path such as /health, with no host");

const Action = z.object({
  do: z.enum(["click", "hover", "type", "press", "scroll"]),
  on: z.string().min(1).max(200).describe("A CSS selector, or an element's text"),
  text: z.string().max(500).optional().describe("What to type, or a key such as Enter"),
});

/** A page, and how to bring it to the state that matters. Nothing has a default, since it is part of a plan's hash. */
export const Page = z.object({
  path: Path.max(500).describe("As the product serves it; for plain HTML, the file from the repository root"),
  width: z.number().int().min(240).max(IMAGE_LIMITS.side).optional(),
  actions: z.array(Action).max(10).optional(),
});
export type Page = z.infer<typeof Page>;

/** A page on the base and on the head, as the ids of PNG files in git. Null where it did not load. */
export const Pictured = z.object({ page: Page, before: BlobId.nullable(), after: BlobId.nullable() });
export type Pictured = z.infer<typeof Pictured>;

export function blobsOf(pictures: Omit<Pictured, "page">[]): string[] {
  return pictures.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
}

/** `/shop (375 px wide; click "Menu")` */
export function nameOf({ path, width, actions = [] }: Page): string {
  const done = actions.map((action) => `${action.do} ${action.text ? `"${action.text}" in ` : ""}"${action.on}"`);
  const how = [...(width ? [`${width} px wide`] : []), ...done];
  return how.length > 0 ? `${path} (${how.join("; ")})` : path;
}
