import { z } from "zod";
import { Problem } from "../domain/errors/problem.ts";

export const ACTION_FOLDER = ".github/actions/dev-genius";
export const WORKFLOW_FOLDER = ".github/workflows";
/** Like the action's code, these two are JSON without the extension that would draw a formatter to them. */
export const RECORD_PATH = `${ACTION_FOLDER}/installed`;
export const SCHEMA_PATH = `${ACTION_FOLDER}/settings-schema`;

export const ACTION_REFERENCE = /^[\w-]+\/[\w.-]+@\w[\w./-]*$/;

/** The record names files to replace and delete, so it may name none outside Dev-Genius's own. */
const OwnPath = z
  .string()
  .regex(/^\.github\/(actions\/dev-genius\/(code\/)?\.?\w[\w.-]*|(workflows\/)?dev-genius[\w-]*\.yml)$/);

/** What `dg init` wrote last time. */
const Installed = z.object({
  version: z.string(),
  /** The published action that the workflows use in place of the bundled one. */
  action: z.string().regex(ACTION_REFERENCE).optional(),
  app: z.boolean(),
  generated: z.array(OwnPath),
  /** The files that a person may edit, as they were before any edit. */
  originals: z.record(OwnPath, z.string()),
});
export type Installed = z.infer<typeof Installed>;
export type Choices = Pick<Installed, "action" | "app">;

export function formatRecord(record: Installed): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}

export function parseRecord(text: string): Installed {
  try {
    return Installed.parse(JSON.parse(text));
  } catch {
    throw new Problem(
      "usage",
      `${RECORD_PATH} is damaged, so your edits cannot be told from what dg init wrote.`,
      `Bring it back from git, for example with: git restore ${RECORD_PATH}`,
    );
  }
}
