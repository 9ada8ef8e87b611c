import type { Definition } from "./definition.ts";

const INTERVAL = /^(?:every )?(\d{1,6}(?:\.\d{1,2})?) ?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)$/;
const MINUTES_IN: Record<string, number> = { m: 1, h: 60, d: 1440 };
// GitHub's schedule ticks no faster.
const SHORTEST = 5;
const LONGEST = 7 * 1440;

export const loop: Definition<{ minutes: number | null }> = {
  syntax: "<interval or off>",
  help: "Do one batch, or one round of bug fixing, for each interval",
  read({ words }) {
    if (words === "off") return { minutes: null };
    const [, count, unit = ""] = INTERVAL.exec(words) ?? [];
    const minutes = Math.round(Number(count) * (MINUTES_IN[unit.charAt(0)] ?? 0));
    if (minutes >= SHORTEST && minutes <= LONGEST) return { minutes };
    return "Write an interval from 5 minutes to 7 days, such as `/dg loop 10m`, or `/dg loop off`.";
  },
  notOnAdopted: true,
  apply: (_, { minutes }, { by }) => [{ type: "loop.set", by, minutes }],
  cli: { argument: ["<interval...>"] },
};
