import { withoutAnsi } from "../../../text/ansi.ts";
import { readUntrusted } from "../../files.ts";
import type { RunOutput } from "../runner.ts";

/** The two streams of a runner that `captures` them, without colour. */
export interface Printed {
  out: string;
  err: string;
}

const ASSERTION = /^.*(\bAssertion\w*(Error|Failed\w*)\b|\bassert(ion)? fail).*/im;
const CRASH =
  /^.*(^[^\w\n]*(\w+ )?(Syntax|Type|Reference|Range|Name|Attribute|Import|ModuleNotFound|Indentation|Key|Index|Value|NoMethod|Load)Error\b|Cannot find (module|package)|Segmentation fault|syntax error|command not found|: (fatal )?error: |undefined reference|Undefined subroutine|Can't locate ).*/m;

/** What `console.assert`, unittest and home-made runners print of a failure, though they may then exit with 0. */
const ADMITS =
  /^(Assertion failed\b|FAILED \((failures|errors)=|\s*(\d+ pass\w*, )?[1-9]\d* fail(ed|ing|ures?)(, \d+ pass\w*)?\.?\s*$)/m;

export const admitsFailure = ({ out, err }: Printed): boolean => ADMITS.test(out) || ADMITS.test(err);

export async function printedBy({ report }: RunOutput): Promise<Printed> {
  const read = async (path: string): Promise<string> => withoutAnsi((await readUntrusted(path)) ?? "");
  return { out: await read(report), err: await read(`${report}.log`) };
}

/** A failure of which only the output is known. It counts as an assertion's unless the output shows a crash. */
export function failureOf({ out, err }: Printed, exitCode: number): { message: string; crashed: boolean } {
  const text = [out, err].flatMap((stream) => stream.trim().slice(-1800) || []).join("\n");
  const [assertion, crash] = [ASSERTION, CRASH].map((pattern) => pattern.exec(text)?.[0].trim());
  const first = assertion ?? crash ?? `It exited with ${exitCode}.`;
  return { message: `${first}\n${text}`.trim(), crashed: !assertion && crash !== undefined };
}
