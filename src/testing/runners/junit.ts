import type { Runner } from "./runner.ts";
import { readReports } from "./shared/junit-xml.ts";

const UNKNOWN = "The test command starts no runner that Dev-Genius knows, and wrote no JUnit XML.";

/** Any command that leaves JUnit XML in the tree. It is never found by name, only fallen back on. */
export const junit: Runner = {
  name: "JUnit XML",
  opaque: true,
  find: () => -1,
  command: (words) => words,
  read: async (output) => (await readReports(output)) ?? { trouble: UNKNOWN, cause: "unknown-runner" },
};
