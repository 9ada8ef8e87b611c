import { z } from "zod";

/** Where an entry came from. `place` is a setting's name, or a workflow's job and step. */
export const Source = z.object({
  kind: z.enum(["settings", "ci", "manifest", "analyst"]),
  file: z.string().optional(),
  place: z.string().optional(),
});
export type Source = z.infer<typeof Source>;

const Variables = z.record(z.string(), z.string());

/** Shell text with no expression left in it, and the folder that it runs in, from the top of the tree. */
export const RecipeCommand = z.object({
  text: z.string(),
  dir: z.string(),
  source: Source,
  /** It may alter what is outside the checkout, so it needs a sandbox or a machine that is thrown away. */
  isOutside: z.boolean().optional(),
});
export type RecipeCommand = z.infer<typeof RecipeCommand>;

/** What a person or the analyst gives stands in for the manifests' own commands. CI's only add to them. */
export const replacesManifests = ({ source }: RecipeCommand): boolean => ["settings", "analyst"].includes(source.kind);

const Commands = z.array(RecipeCommand);

/** `name` is that of the program, such as node, python or pnpm. `version` is as CI's set-up action takes it. */
export const Toolchain = z.object({
  name: z.string(),
  version: z.string().optional(),
  /** Java's, such as temurin. */
  distribution: z.string().optional(),
  /** Rust's, such as rust-src and wasm32-wasip1. */
  components: z.array(z.string()).optional(),
  targets: z.array(z.string()).optional(),
  source: Source,
});
export type Toolchain = z.infer<typeof Toolchain>;

export const Service = z.object({
  name: z.string(),
  image: z.string(),
  env: Variables,
  /** The tests reach `container` as `host`, on loopback. */
  ports: z.array(z.object({ host: z.number(), container: z.number() })),
  source: Source,
});
export type Service = z.infer<typeof Service>;

export const CHECK_KINDS = ["lint", "types", "build", "format", "generate"] as const;

/** How to work in one repository. */
export const Recipe = z.object({
  toolchains: z.array(Toolchain),
  /** Debian's or Ubuntu's. */
  packages: z.array(z.object({ name: z.string(), source: Source })),
  services: z.array(Service),
  /** Where CI has services, or its variables point. A recipe that does without them must not find a person's own servers there. */
  servicePorts: z.array(z.number()).optional(),
  variables: z.array(z.object({ name: z.string(), value: z.string(), source: Source })),
  /** Run once, on the base and with the network, after each project's own install. */
  setup: Commands,
  /** Run on each tree before its tests, with no network. One that `isBuild` is dropped if the tests do without it. */
  prepare: z.array(RecipeCommand.extend({ isBuild: z.boolean().optional() })),
  test: Commands,
  /** Its runners give no results here, as an old version may not, so they are judged like unknown ones. */
  byExitCode: z.boolean().optional(),
  /** One that `isExtra` does not stand in for the manifests' check of its kind. */
  checks: z.array(RecipeCommand.extend({ kind: z.enum(CHECK_KINDS), isExtra: z.boolean().optional() })),
  /** CI's steps that are never run here, and the tests of a project that would block the others. */
  leftOut: z.array(
    z.object({
      text: z.string(),
      dir: z.string().optional(),
      reason: z.enum([
        "publishes",
        "secret",
        "action",
        "expression",
        "machine",
        "fails",
        "network",
        "optional",
        "prepares",
        "tests",
        "variant",
        "unwritten",
        "sandbox",
      ]),
      source: Source,
    }),
  ),
});
export type Recipe = z.infer<typeof Recipe>;

/** A recipe that code has replayed. `key` is a digest of what the files said then, and `failing` counts tests. */
export const ProvenRecipe = z.object({ recipe: Recipe, key: z.string(), failing: z.number() });
export type ProvenRecipe = z.infer<typeof ProvenRecipe>;

export const EMPTY_RECIPE: Recipe = {
  toolchains: [],
  packages: [],
  services: [],
  variables: [],
  setup: [],
  prepare: [],
  test: [],
  checks: [],
  leftOut: [],
};
