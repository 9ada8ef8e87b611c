import { z } from "zod";
import { Text } from "./plan.ts";
import { Product } from "./product.ts";

// What experts write before any code. Each opens with a summary, which is all that most later briefs carry.

const Texts = z.array(Text);
const summary = Text.max(700).describe("Three sentences at most. Most later readers see only this");

export const Brief = z.object({
  kind: z.literal("brief"),
  summary,
  what: Text.describe("What the product is, in a sentence"),
  forWhom: Text.describe("Who uses it"),
  scenario: Text.describe("The one thing that they come to do, from start to end"),
  mustHave: Texts.min(1),
  leftOut: Texts.describe("What a reader might expect, and will not get"),
});

export const Prd = z.object({
  kind: z.literal("prd"),
  summary,
  userInterface: z.boolean().describe("Whether people use it through pages or screens"),
  requirements: z
    .array(
      z.object({
        id: z.string().regex(/^N?FR-[0-9]{1,3}$/),
        text: Text.describe("One observable behaviour"),
        criteria: Texts.min(1).describe("Each a concrete input and its outcome"),
      }),
    )
    .min(1),
  nonGoals: Texts,
});
export type Prd = z.infer<typeof Prd>;

export const Design = z.object({
  kind: z.literal("design"),
  summary,
  /** The name of an ecosystem's starter, for a repository that has no tests yet. */
  starter: z.string().optional(),
  components: z
    .array(z.object({ name: Text, path: Text.describe("Its file or folder"), purpose: Text, requirements: Texts }))
    .min(1),
  interfaces: z.array(z.object({ name: Text, contract: Text.describe("Input, output and errors, exactly") })),
  data: Text.describe("What is stored, where, and what survives a restart"),
  decisions: z.array(z.object({ chosen: Text, instead: Text, why: Text })),
  product: Product.optional().describe("Only for something that runs as a server"),
});
export type Design = z.infer<typeof Design>;

export const UiSpec = z.object({
  kind: z.literal("ui"),
  summary,
  screens: z
    .array(
      z.object({
        name: Text,
        layout: Text.describe("What is on it, top to bottom, with the exact labels"),
        states: Texts.describe("Empty, loading, error and done: what each shows"),
        requirements: Texts,
      }),
    )
    .min(1),
  style: Text.describe("Colours, type and spacing, as values"),
  accessibility: Texts,
});
export type UiSpec = z.infer<typeof UiSpec>;

export const TechReview = z.object({
  kind: z.literal("tech-review"),
  summary,
  objections: z
    .array(z.object({ document: Text, problem: Text, fix: Text }))
    .describe("Only what must change before anything is built"),
  risks: Texts.describe("What the maintainer should know before approving"),
});
export type TechReview = z.infer<typeof TechReview>;

/** From an expert that a pack or a plugin adds. */
export const Note = z.object({
  kind: z.literal("note"),
  summary,
  sections: z.array(z.object({ heading: Text, text: Text })),
});

/** What the harness saw when it built and started the product. */
const Deployment = z.object({
  kind: z.literal("deployment"),
  summary: z.string(),
  product: Product,
  healthy: z.boolean(),
  files: z.array(z.string()),
  output: z.string(),
});

export const Document = z.discriminatedUnion("kind", [Brief, Prd, Design, UiSpec, TechReview, Note, Deployment]);
export type Document = z.infer<typeof Document>;
