import { rejectionOf } from "../decide/routing.ts";
import type { State } from "../state.ts";
import { anyText, simplified } from "./arguments.ts";
import { type Definition, endStop } from "./definition.ts";

const FINDING_ID = /^[\s:：,]*[`*]*([fｆ][-－][\da-f０-９ａ-ｆ]{4})(?![\p{L}\p{N}])[`*]*/iu;
const NOT_WAIVABLE = "No finding that can be waived has that id. A Critical finding or a failing test never can.";

/** Whether the run stopped over nothing else, at a gate that must run again to pass. Any other is excused by `decide`. */
function clearsTheWay({ units, wait, waivers }: State, id: string): boolean {
  const unit = units.get(wait?.unit ?? "");
  const { findings = [], reasons = [], waivable } = (unit && rejectionOf(unit)) ?? {};
  const waived = findings.filter((finding) => finding.id === id || waivers.has(finding.id));
  return !waivable && waived.length > 0 && waived.length === reasons.length;
}

export const waive: Definition<{ id: string; reason: string }> = {
  syntax: "<id> <reason>",
  help: "Accept one finding. Never a Critical one or a failing test",
  read({ rest, below }) {
    const [head = "", id] = FINDING_ID.exec(rest) ?? [];
    const { text } = anyText({ rest: rest.slice(head.length).replace(/^\s+[-–—:](?=\s|$)/, ""), below });
    if (id && text) return { id: `F${simplified(id).slice(1)}`, reason: text };
    return "Nothing was waived. Write the finding's id and a reason, such as `/dg waive F-3a9c The input is trusted`.";
  },
  apply(state, { id, reason }, { id: source, by }) {
    const finding = state.waivable.get(id);
    if (!finding) return { refusal: "not-waivable", text: NOT_WAIVABLE };
    const order = { id: source, by };
    const cause = clearsTheWay(state, id) ? "limit" : "waiver";
    return [{ type: "finding.waived", id, finding, reason, order }, ...endStop(state, by, cause)];
  },
  grants: ({ id }) => ({ waiver: id }),
  cli: { argument: ["<id-and-reason...>"] },
};
