import { z } from "zod";

export const Deploy = z.strictObject({
  workflow: z
    .string()
    .trim()
    .regex(/^(\.github\/workflows\/)?[^/]+\.ya?ml$/, "the name of a file in .github/workflows, such as deploy.yml")
    .describe("The file name of your workflow that deploys, which must have a workflow_dispatch trigger."),
  inputs: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .default({})
    .describe("The inputs that it is dispatched with."),
});
export type Deploy = z.infer<typeof Deploy>;
