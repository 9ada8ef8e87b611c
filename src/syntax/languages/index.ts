import type { Language } from "../node.ts";
import { c } from "./c/index.ts";
import { csharp } from "./csharp/index.ts";
import { go } from "./go/index.ts";
import { java } from "./java.ts";
import { javascript } from "./javascript/index.ts";
import { kotlin } from "./kotlin/index.ts";
import { php } from "./php/index.ts";
import { python } from "./python/index.ts";
import { ruby } from "./ruby/index.ts";
import { rust } from "./rust/index.ts";

export const LANGUAGES: Language[] = [javascript, python, go, rust, java, ruby, php, csharp, kotlin, c];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ grammars }) => grammars.some(([extensions]) => extensions.test(path)));
}
