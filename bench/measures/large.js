// The feature example in a repository of 100,000 files, against the same in one of 1,000.
import * as feature from "../../examples/feature/scenario.js";
import { play } from "../support/play.js";

export async function measure(built) {
  const small = (await play(built, feature, { files: 1000, functions: 2 })).model.firstRequests();
  const stage = await play(built, feature, { files: 100_000, functions: 2 });
  const large = stage.model.firstRequests();
  return [
    { what: "Largest first request, 100,000 files, tokens", value: Math.max(...Object.values(large)), most: 16_000 },
    {
      what: "Most that an expert's first request grows from 1,000 files, times",
      value: Math.max(...Object.keys(large).map((step) => large[step] / small[step])),
      most: 2,
    },
    {
      what: "Peak memory of the harness, 100,000 files, MB",
      value: Math.round(Math.max(...stage.jobs().map(({ megabytes }) => megabytes))),
      most: 500,
    },
  ];
}
