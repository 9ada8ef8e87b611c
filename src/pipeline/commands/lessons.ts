import type { Definition } from "./definition.ts";

export const lessons: Definition<{ forget: string[] }> = {
  syntax: "[forget <ids>]",
  help: "List what has been learnt from reviews, or delete some of it for good",
  read({ words, usage }) {
    const [verb, ...typed] = words.split(/[\s,`]+/).filter((word) => word && word !== "and");
    const ids = typed.flatMap((word) => /^(?:l-?)?(\d+)$/.exec(word)?.[1] ?? []).map((number) => `L-${Number(number)}`);
    if (!verb) return { forget: [] };
    const isClear = ["forget", "delete", "remove"].includes(verb) && ids.length > 0 && ids.length === typed.length;
    return isClear ? { forget: [...new Set(ids)] } : `Nothing was done. Write ${usage}, with ids such as \`L-3\`.`;
  },
  forgets: ({ forget }) => forget,
  cli: { argument: ["[forget-and-ids...]"] },
};
