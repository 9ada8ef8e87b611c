import type { Block } from "../markdown.ts";
import type { Reading, SpecRef } from "../spec.ts";
import { readKiro } from "./kiro.ts";
import { readOpenSpec } from "./openspec.ts";

interface Format {
  /** Where its tool keeps files. The first group of each pattern ends the spec's path. */
  layouts: RegExp[];
  /** Which files of a spec's folder define its requirements. */
  defining?: RegExp;
  /** The ids that count, where the format says. */
  prefixes?: string[];
  /** Undefined, or no such function, has the file searched for ids. */
  read?(blocks: Block[], file: string): Reading | undefined;
  /** Why a spec of this format has no requirement ids. */
  lookedFor: string;
}

export const IN_DOCS = /(?:^|\/)(docs\/(?:planning-artifacts\/)?(?:brownfield-)?prd\.md)$/di;

/** The first format with a layout that fits a file has it. */
export const FORMATS: Record<SpecRef["format"], Format> = {
  "design-interrogator": {
    layouts: [/(?:^|\/)(\.di\/phases\/\d+_documentation)\/.*\.md$/di],
    lookedFor: "design-interrogator writes prose without ids",
  },
  kiro: {
    layouts: [/(?:^|\/)(\.kiro\/specs\/.+)\/(?:requirements|bugfix)\.md$/di],
    defining: /^(?:requirements|bugfix)\.md$/i,
    // People also keep FR lists in Kiro's folder.
    read: (blocks, file) => [readKiro(blocks, file)].find(({ requirements }) => requirements.length > 0),
    lookedFor: "no numbered requirement has acceptance criteria",
  },
  openspec: {
    layouts: [
      /(?:^|\/)(openspec\/changes\/(?:archive\/)?[^/]+)\/(?:specs\/.+|proposal)\.md$/di,
      /(?:^|\/)(openspec\/specs\/.+)\/spec\.md$/di,
    ],
    read: readOpenSpec,
    lookedFor: 'there is no ADDED or MODIFIED "Requirement:" heading',
  },
  "spec-kit": {
    layouts: [/(?:^|\/)(specs\/(?:[^/]+\/)?[^/]+)\/spec\.md$/di],
    defining: /^spec\.md$/i,
    prefixes: ["FR", "NFR", "SC"],
    lookedFor: "no item opens with an FR-, NFR- or SC- id",
  },
  bmad: {
    layouts: [
      /(?:^|\/)(_bmad-output\/(?:[^/]+\/){0,4}(?![^/]*(?:valid|report|review))(?:[^/]*[-_])?prd(?:[-_][^/]*)?\.md)$/di,
      /(?:^|\/)(_bmad-output\/(?:[^/]+\/){0,4}prd)\/index\.md$/di,
      IN_DOCS,
      /(?:^|\/)(docs\/(?:planning-artifacts\/)?prd)\/(?:index|requirements)\.md$/di,
    ],
    defining: /./,
    prefixes: ["FR", "NFR"],
    lookedFor: "no item opens with an FR or NFR id",
  },
  boss: {
    layouts: [/(?:^|\/)(\.boss\/[^/]+)\/prd\.md$/di],
    defining: /^prd\.md$/i,
    prefixes: ["FR", "NFR"],
    lookedFor: "no heading opens with an FR- or NFR- id",
  },
  markdown: { layouts: [], lookedFor: "no item, heading or table row opens with an id such as FR-1 or REQ-12" },
};
