// Small requests on the feature example's pull request, each from the command to green gates.
import * as feature from "../../examples/feature/scenario.js";
import { suggestion } from "../../examples/revise/scenario.js";
import { summarise } from "../../test/demo/stage.js";
import { stageFor } from "../support/play.js";

const { call, SOURCE, submit, turn, usual } = feature;
const renaming = [
  turn(call("run", { command: `sed -i.old s/UNITS/MILLISECONDS/ ${SOURCE} && rm ${SOURCE}.old` })),
  submit({
    title: "Rename UNITS to MILLISECONDS",
    summary: "The table is named for what it holds.",
    answers: [{ item: "FB-2", outcome: "done", reply: "Renamed." }],
  }),
];
/** The example has nothing to install, so it is given a set-up command to count. */
const files = { ".github/dev-genius.yml": "commands:\n  setup: node --version\n" };

export async function measure(built) {
  const script = [...feature.script, ["develop", renaming], ...usual("review")];
  const stage = await stageFor(built, { ...feature, script, files });
  const { github, model } = stage;
  const totals = () => ({
    jobs: summarise(stage).jobs.length,
    calls: model.requests.length,
    installs: github.jobs.flatMap(({ log }) => log.match(/^Setting up\b/gm) ?? []).length,
    dollars: github
      .git("show", "dg/board/1-1:.dev-genius/events.jsonl")
      .trim()
      .split("\n")
      .reduce((sum, line) => sum + (JSON.parse(line).cost?.dollars ?? 0), 0),
  });
  const count = async (command) => {
    const [before, { sha }] = [totals(), github.pulls[0].head];
    github.comment(2, "maintainer", command);
    await stage.drain();
    const green = summarise(stage).statuses.filter(({ state }) => state === "success");
    if (github.pulls[0].head.sha === sha || green.length < 9)
      throw new Error(`${command} did not go as scripted:\n${github.jobs.at(-1).log}`);
    return Object.fromEntries(Object.entries(totals()).map(([name, total]) => [name, total - before[name]]));
  };
  try {
    await stage.say("/dg run");
    github.reviewComment(2, "maintainer", suggestion);
    const suggested = await count("/dg fix");
    const renamed = await count("/dg fix Rename UNITS to MILLISECONDS.");
    github.commit({ LICENSE: "MIT\n" });
    const synced = await count("/dg sync");
    if (renamed.installs === 0) throw new Error("No install was seen, so none can have been counted.");
    return [
      { what: "A suggestion, jobs", value: suggested.jobs, most: 1 },
      { what: "A suggestion, model calls", value: suggested.calls, most: 0 },
      { what: "A rename in words, jobs", value: renamed.jobs, most: 3 },
      { what: "A rename in words, installs", value: renamed.installs, most: 1 },
      { what: "A rename in words, cents", value: 100 * renamed.dollars, most: 2.25 },
      { what: "A clean sync, jobs", value: synced.jobs, most: 1 },
      { what: "A clean sync, model calls", value: synced.calls, most: 0 },
    ];
  } finally {
    await stage.close();
  }
}
