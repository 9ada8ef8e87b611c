// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal sequences are made of them
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?/g;

export function withoutAnsi(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "");
}
