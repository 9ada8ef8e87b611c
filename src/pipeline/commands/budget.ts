import { dollarsLeft } from "../state.ts";
import { type Definition, endStop } from "./definition.ts";

const DOLLARS = /^(?:(?:us)?\$ ?|usd ?)?(\d{1,6}(?:\.\d{1,2})?)(?: ?(?:\$|usd|dollars?))?$/;

export const budget: Definition<{ dollars: number }> = {
  syntax: "<dollars>",
  help: "Change the run's spending cap",
  read({ words }) {
    const dollars = Number(DOLLARS.exec(words)?.[1]);
    if (dollars > 0) return { dollars };
    return "The budget is a number of dollars above zero, such as `/dg budget 25` or `/dg budget 7.50`.";
  },
  onReview: true,
  apply(state, { dollars }, { by }) {
    const { spent, cap } = state;
    if (dollars > Math.max(spent.dollars, cap.dollars - dollarsLeft(state)))
      return [{ type: "budget.changed", by, cap: { ...cap, dollars } }, ...endStop(state, by, "budget")];
    const text = `The budget must be more than the $${spent.dollars.toFixed(2)} already spent, and what running steps have reserved.`;
    return { refusal: "budget-too-low", text };
  },
  cli: { argument: ["<dollars>", "the new cap"], number: "dollars" },
};
