import { gunzipSync } from "node:zlib";
import go from "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm?gzip";
import java from "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm?gzip";
import python from "@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm?gzip";
import rust from "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm?gzip";
import tsx from "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm?gzip";
import typescript from "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm?gzip";
import { Language, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm?gzip";

const GRAMMARS = { go, java, python, rust, tsx, typescript };
export type Grammar = keyof typeof GRAMMARS;

let started: Promise<void> | undefined;

const unpack = (base64: string): Buffer => gunzipSync(Buffer.from(base64, "base64"));

export async function parserFor(grammar: Grammar): Promise<Parser> {
  started ??= Parser.init({ wasmBinary: unpack(runtime) });
  await started;
  return new Parser().setLanguage(await Language.load(unpack(GRAMMARS[grammar])));
}
