// The bug example, from the label to the pull request.
import * as bug from "../../examples/bug/scenario.js";
import { summarise } from "../../test/demo/stage.js";
import { play } from "../support/play.js";

export async function measure(built) {
  const { jobs, githubRequests } = summarise(await play(built, bug));
  return [
    { what: "One-task bug fix, jobs", value: jobs.length, most: 7 },
    { what: "One-task bug fix, REST requests", value: githubRequests, most: 75 },
  ];
}
