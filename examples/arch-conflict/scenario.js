// The developer finds that the design cannot be built. It goes back to the architect, and the old text stays, marked as stale.
import { call, plan, SOURCE, submit, task, turn, usual } from "../feature/scenario.js";

export { issue } from "../feature/scenario.js";
export const comments = ["/dg run"];
export const boardPages = ["blackboard/architecture/decisions/ADR-1.md", "GENESIS.md"];

const SPLIT = { name: "Split on spaces", tradeoff: "Keeps the present pattern, but needs a separator." };
const SCAN = { name: "Scan for parts", tradeoff: "Needs no separator, but the whole text must be checked first." };

const design = (note, chosen, consequences) => ({
  responses: [{ task: "T-001", level: "impact", note, modules: [{ path: SOURCE, change: "Accepts several parts" }] }],
  decisions: [
    {
      id: "ADR-1",
      title: "How to find the parts",
      context: "A duration may now hold several parts.",
      options: [SPLIT, SCAN],
      chosen: chosen.name,
      consequences,
      tracesTo: ["T-001"],
    },
  ],
});

export const sound = design("Check the whole text, then scan it.", SCAN, "`ms` must be tried before `m`.");

export const script = [
  ...usual("scan"),
  ["plan", [submit({ ...plan, tasks: [{ ...task, architecture: "impact" }] })]],
  ["architecture", [submit(design("Split the text, and parse each piece as today.", SPLIT, "The pattern stays."))]],
  ...usual("docs"),
  [
    "develop",
    [
      turn(
        call("blocked", {
          cause: "ARCH_CONFLICT",
          reason: "ADR-1 splits the text on spaces, and `1h30m` (AC-1) has none.",
        }),
      ),
    ],
  ],
  ["architecture", [submit(sound)]],
  ...usual("docs", "develop", "qa", "review", "rescan"),
];
