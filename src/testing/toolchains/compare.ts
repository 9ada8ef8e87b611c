import type { Recipe, Toolchain } from "../../domain/outputs/recipe.ts";
import { KNOWN } from "./known.ts";
import { fits, rangeOf } from "./versions.ts";

/** By name, the version of each toolchain that a machine has. It is empty where the program did not say. */
export type OnMachine = ReadonlyMap<string, string>;

export interface Mismatch {
  toolchain: Toolchain;
  /** Absent when it is missing. */
  found?: string;
}

const PROGRAM = /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([a-z]\w*)(?=[\s;&|)]|$)/g;

/** The recipe's toolchains, and those that its commands call although nothing names them, such as just or tox. */
export function toolchainsOf({ toolchains, setup, prepare, test, checks }: Recipe): Toolchain[] {
  const called = [...setup, ...prepare, ...test, ...checks].flatMap(({ text, source }) => {
    const programs = [...text.matchAll(PROGRAM)].map(([, program]) => program);
    // npm comes with Node.
    const known = [...KNOWN].filter(([name, { probe }]) => name !== "npm" && programs.includes(probe[0]));
    return known.map(([name]) => ({ name, source }));
  });
  return [...toolchains, ...called].filter(({ name }, at, all) => all.findIndex((one) => one.name === name) === at);
}

/** Undefined where any version will do, or where only its set-up can tell what a name such as `stable` stands for. */
export function wantedRange({ name, version }: Toolchain): string | undefined {
  const { plain = (text: string) => text, names } = KNOWN.get(name) ?? {};
  return version && !names?.test(version) ? rangeOf(plain(version.trim())) : undefined;
}

/** Those that the machine lacks, or has in another version. Nothing is said of a toolchain that is not known. */
export function compareToolchains(toolchains: Toolchain[], machine: OnMachine): Mismatch[] {
  return toolchains.flatMap((toolchain): Mismatch[] => {
    const [known, found, range] = [KNOWN.get(toolchain.name), machine.get(toolchain.name), wantedRange(toolchain)];
    if (!known) return [];
    if (found === undefined) return [{ toolchain }];
    const agrees = !found || !range || fits(found, range) || fits(known.plain?.(found) ?? found, range);
    return agrees ? [] : [{ toolchain, found }];
  });
}

export function mismatchLine({ toolchain: { name, version, source }, found }: Mismatch): string {
  const wanted = `${source.file ?? "The recipe"} asks for ${[name, version].filter(Boolean).join(" ")}`;
  return `${wanted}, and this machine has ${found ?? "none"}.`;
}
