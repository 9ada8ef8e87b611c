import { z } from "zod";

const Strings = z.array(z.string());

/** How a repository words a commit's subject. */
export const SubjectStyle = z.object({
  /** A file, "history" or "settings". */
  source: z.string(),
  /** `type` is `fix(scope): subject`, and `area` is `scope: subject`. */
  prefix: z.enum(["type", "area", "none"]),
  /** The prefix is written `[fix] subject`. */
  brackets: z.boolean().optional(),
  /** Empty where any will do. */
  types: Strings,
  /** The most used first. */
  scopes: Strings,
  scope: z.enum(["required", "optional", "never"]),
  /** A check refuses any other scope. */
  onlyTheseScopes: z.boolean().optional(),
  /** Of the first letter after the prefix or, with `all-lower`, of every letter. */
  letters: z.enum(["lower", "upper", "all-lower"]).optional(),
  /** commitlint's rule `subject-case`, where a check applies it. */
  caseRule: z.object({ when: z.enum(["always", "never"]), cases: Strings }).optional(),
  fullStop: z.boolean().optional(),
  /** A check refuses a longer subject. */
  maxLength: z.number().optional(),
  /** Nothing refuses a longer one, but none of late has been. */
  usualLength: z.number().optional(),
  /** A regular expression that a check holds the title to, after its prefix. */
  pattern: z.string().optional(),
});
export type SubjectStyle = z.infer<typeof SubjectStyle>;

/** Where each change is announced, and in what form. */
export const Changelog = z.object({
  form: z.enum(["changesets", "towncrier", "scriv", "changie", "reno", "file"]),
  /** The file, or the folder of fragments. */
  path: z.string(),
  extension: z.string(),
  /** The kinds of change that it tells apart. */
  kinds: Strings,
  /** What a changeset can name. */
  packages: z.array(z.object({ dir: z.string(), name: z.string(), released: z.boolean() })).optional(),
  /** The fields that a fragment must give besides. */
  fields: Strings.optional(),
});
export type Changelog = z.infer<typeof Changelog>;

export const Unread = z.object({ path: z.string(), reason: z.string() });
export type Unread = z.infer<typeof Unread>;

/** How a repository keeps its history. What is absent is not its custom. */
export const HistoryCustoms = z.object({
  subjects: SubjectStyle.optional(),
  /** The settings of the repository's own commitlint, if that runs in the sandbox. */
  commitlint: z.string().optional(),
  /** `by` is the author of the run's commits, as `Name <address>`. */
  signOff: z.object({ source: z.string(), by: z.string() }).optional(),
  /** Its pull requests land as one commit each. */
  squashes: z.boolean().optional(),
  changelog: Changelog.optional(),
  unread: z.array(Unread),
});
export type HistoryCustoms = z.infer<typeof HistoryCustoms>;
