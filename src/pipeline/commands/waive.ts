import { anyText, simplified } from "./arguments.ts";
import { type Definition, endStop } from "./definition.ts";

const FINDING_ID = /^[\s:：,]*[`*]*([fｆ][-－][\da-f０-９ａ-ｆ]{4})(?![\p{L}\p{N}])[`*]*/iu;
const NOT_WAIVABLE = "No finding that can be waived has that id. A Critical finding or a failing test never can.";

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
    return [{ type: "finding.waived", id, finding, reason, order }, ...endStop(state, by, "waiver")];
  },
  grants: ({ id }) => ({ waiver: id }),
  cli: { argument: ["<id-and-reason...>"] },
};
