import type { Recipe } from "../../domain/outputs/recipe.ts";
import type { CommandCheck, Script, Sign } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS, scriptsIn } from "../ecosystems/index.ts";
import type { View } from "../view.ts";

type Check = Recipe["checks"][number];

const SCRIPTS: Record<Check["kind"], string[]> = {
  types: ["typecheck", "type-check", "check-types", "check:types", "lint:types", "test:types", "types"],
  lint: ["lint"],
  build: ["build"],
  format: ["format", "fmt"],
  generate: ["generate", "codegen"],
};

/** These come before the ecosystems' own signs. The first to fit counts. */
const TARGETS: Partial<Record<CommandCheck, Sign[]>> = {
  types: [["Makefile", /^typecheck:/m, "make typecheck"]],
  lint: [["Makefile", /^lint:/m, "make lint"]],
};

/** The command of the script whose name says that it makes a check. */
export function scriptFor(kind: Check["kind"], scripts: Script[]): string | undefined {
  return SCRIPTS[kind].flatMap((name) => scripts.filter((script) => script.name === name && script.text))[0]?.command;
}

/** The command that a script's name, or else a tool's settings at the top of the tree, point to. */
export async function checkIn(view: View, kind: Check["kind"]): Promise<Check | undefined> {
  const found = (text: string, file: string): Check => ({ kind, text, dir: ".", source: { kind: "manifest", file } });
  const scripts = scriptsIn(view, ".").filter(({ text }) => !/\s--watch\b/.test(text));
  const script = scriptFor(kind, scripts);
  if (script) return found(script, `${ECOSYSTEMS.find(({ scripts }) => scripts?.(view, ".").length)?.manifests[0]}`);
  const all: Partial<Record<Check["kind"], Sign[]>>[] = [TARGETS, ...ECOSYSTEMS.map(({ checks = {} }) => checks)];
  const signs = all.flatMap((one) => one[kind] ?? []).filter(([file]) => view.files.has(file));
  const texts = signs.length > 0 ? await view.read((path) => signs.some(([file]) => file === path)) : new Map();
  const sign = signs.find(([file, says]) => says.test(`${texts.get(file)}`));
  return sign && found(sign[2], sign[0]);
}
