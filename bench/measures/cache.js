// A developer's conversation of 15 turns, in which one test run takes six minutes by the job's and the stand-in's clock.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as feature from "../../examples/feature/scenario.js";
import { promptTokensOf } from "../../test/standins/model/cache.js";
import { tempDir } from "../../test/support/repos.js";
import { fillerPath, play } from "../support/play.js";

const { call, turn } = feature;

/** The slow run comes late, when there is most to lose. */
const DEVELOPER = [
  ...Array.from({ length: 10 }, (_, index) => turn(call("read_file", { path: fillerPath(index) }))),
  turn(feature.addTests, feature.lock),
  turn(feature.write(feature.SOURCE, feature.source)),
  turn(call("run", { command: "npm test # six minutes" })),
  turn(feature.editReadme),
  feature.submit(feature.work),
];

export async function measure(built) {
  const BENCH_CLOCK = join(tempDir(), "skipped");
  writeFileSync(BENCH_CLOCK, "0");
  const skipped = () => Number(readFileSync(BENCH_CLOCK, "utf8"));
  const script = Object.entries({ ...feature.replies, develop: DEVELOPER });
  const options = { files: 1000, preload: ["clock.js"], env: { BENCH_CLOCK }, now: () => Date.now() + skipped() };
  const { model } = await play(built, { ...feature, script }, options);
  if (skipped() < 360_000) throw new Error("The six minutes did not pass.");

  const bodies = model.requestsOf("develop");
  const requests = model.requests.filter(({ body }) => bodies.includes(body));
  const sum = (some, tokens) => some.reduce((total, { usage }) => total + tokens(usage), 0);
  const readBy = (some) => sum(some, (usage) => usage.cache_read_input_tokens);
  // What is read only to keep the cache warm would flatter the share.
  const read = readBy(requests.filter(({ body }) => body.max_tokens > 0));
  const all = sum(requests, promptTokensOf) - readBy(requests.filter(({ body }) => body.max_tokens === 0));
  return [
    { what: "Input read from the cache, 15 turns with a six-minute test run, %", value: (100 * read) / all, least: 85 },
  ];
}
