import { callName } from "../../domain/plugins.ts";
import { authorOf } from "../../expert/judging/authors.ts";
import { type Step, sendBack } from "../../expert/step.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { verdictPage } from "../shared/pages.ts";
import { invoke } from "./invoke.ts";
import { judgeAnswer, readAnswer } from "./judge.ts";

/** A gate that a plugin adds. */
export const plugin: Step = {
  async run(context) {
    const { state, unit } = context;
    const call = stepOf(state, unit).plugin;
    if (!call) throw new Error(`The step ${unit.step} names no plugin`);
    const { event, value: answer } = await invoke(context, call, {}, readAnswer);
    const output = { kind: "plugin" as const, findings: [] };
    if (event.type === "plugin.failed") {
      const summary = `${callName(call)} ${event.message}`;
      return { output, ending: sendBack("PLUGIN_FAULT", summary, [`${summary}.\n${event.detail}`.trim()]) };
    }
    if (!answer) return { output, ending: { kind: "pass", summary: "Switched off: not checked" } };
    const { ending, findings } = judgeAnswer({
      call,
      answer,
      waived: (id) => state.waivers.has(id),
      authorOf: (file) => authorOf(state, file),
    });
    return { ending, output: { ...output, findings } };
  },
  render: (_, unit) => verdictPage(unit.key, unit),
};
