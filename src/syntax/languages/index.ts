import type { Language } from "../node.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust/index.ts";

export const LANGUAGES: Language[] = [javascript, python, go, rust, java];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ grammars }) => grammars.some(([extensions]) => extensions.test(path)));
}
