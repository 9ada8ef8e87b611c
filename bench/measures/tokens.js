// Each expert's first request, with its tools and system prompt, as the model stand-in counts it.
import * as bug from "../../examples/bug/scenario.js";
import * as feature from "../../examples/feature/scenario.js";
import * as idea from "../../examples/idea/scenario.js";
import { play } from "../support/play.js";

export async function measure(built) {
  const rows = [];
  for (const [flow, scenario] of Object.entries({ feature, bug, idea })) {
    const { model } = await play(built, scenario, { files: 1000 });
    for (const [step, value] of Object.entries(model.firstRequests()))
      rows.push({ what: `First request of ${step}, ${flow} flow, 1,000 files, tokens`, value, most: 8000 });
  }
  return rows;
}
