import { code } from "../../text/escape.ts";
import { pullRequestOf } from "../state.ts";
import type { Definition } from "./definition.ts";
import { type Starting, TEXT_AND_BASE } from "./options.ts";

export const fix: Definition<Starting> = {
  ...TEXT_AND_BASE,
  help: "Reproduce and fix a bug. On a run's pull request, address the text, open review threads and failed CI",
  label: { name: "dg:bug", description: "Have Dev-Genius reproduce and fix this bug" },
  flow: "bug",
  before: ["spec", "feedback"],
  apply(state, { text, base }, { by, feedback = [], prefix = "/dg" }) {
    if (state.timesReady === 0 && state.wait?.kind !== "gaps" && !pullRequestOf(state))
      return { refusal: "already-running" };
    if (base && base !== state.base.branch) {
      const advice = `Nothing was done. A run keeps its base, and this one's is ${code(state.base.branch)}. Leave out \`--base\`, or cancel it and start again.`;
      return { refusal: "keeps-its-base", text: advice, complete: true };
    }
    // A thread stays open on GitHub until it is answered, which is after the gates have passed again.
    const underWay = state.feedback.filter(
      ({ id, thread }) => thread !== undefined && !state.posts.get(`thread-${id}`)?.made,
    );
    const fresh = feedback.filter(({ thread }) => !underWay.some((item) => item.thread === thread));
    const all = [...(text ? [{ kind: "text" as const, title: `From ${by}`, text }] : []), ...fresh];
    const items = all.map((item, index) => ({ ...item, id: `FB-${state.feedback.length + index + 1}` }));
    if (items.length > 0) return [{ type: "feedback.received", by, items }];
    const advice = `No review thread is open, and no check has failed. Say what to change: \`${prefix} fix <text>\`.`;
    return { refusal: "nothing-to-fix", text: advice, complete: true };
  },
  cli: {
    help: "Reproduce and fix a bug. With --run, change what that run has built",
    argument: ["<text...>"],
    verbatim: true,
  },
};
