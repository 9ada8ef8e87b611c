import { hasCondition } from "./arguments.ts";
import { type Definition, endStop, writtenBefore } from "./definition.ts";

/** An answer counts once the question has been put, and can be changed for the steps that follow. */
export const consent: Definition<{ given: boolean }> = {
  syntax: "<yes or no>",
  help: "Allow the MCP servers that the run has shown, or go on without them",
  read({ words, below }) {
    if (/^(no?|deny)$/.test(words)) return { given: false };
    if (/^(y|yes|allow)$/.test(words) && !hasCondition(below)) return { given: true };
    return "Nothing was allowed. Write `/dg consent yes` or `/dg consent no`, and nothing else.";
  },
  onReview: "first",
  apply(state, { given }, { id, by, at }) {
    if (!state.mcpAskedAt) return { refusal: "no-consent-asked", text: "The run has not asked about MCP servers." };
    if (given && writtenBefore(at, state.mcpAskedAt)) {
      const text = "That was written before the servers were shown. Read the list, then answer again.";
      return { refusal: "consented-unseen", text };
    }
    return [{ type: "mcp.answered", given, order: { id, by } }, ...endStop(state, by, "mcp")];
  },
  grants: ({ given }) => ({ consent: given }),
  cli: { argument: ["<yes-or-no>"] },
};
