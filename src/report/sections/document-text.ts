import type { Design, Document } from "../../domain/outputs/documents.ts";
import type { Product } from "../../domain/outputs/product.ts";
import type { State } from "../../pipeline/state.ts";
import { code, fence, inline, paragraph, table } from "../../text/escape.ts";
import { bullets } from "../../text/wording.ts";
import { layOut } from "../templates/layouts.ts";

const list = (items: string[]): string => bullets(items.map((item) => inline(item, 2_000)));
const prose = (text: string): string => paragraph(text, 6_000);

/** A step's document as sections of Markdown, of which the first is its heading. */
export function documentText(state: State, step: string, document: Document): string[] {
  const summary = prose(document.summary);
  switch (document.kind) {
    case "brief":
      return layOut(state, "brief", {
        summary,
        what: inline(document.what, 2_000),
        for_whom: inline(document.forWhom, 2_000),
        scenario: inline(document.scenario, 2_000),
        must_have: list(document.mustHave),
        left_out: list(document.leftOut),
      });
    case "prd": {
      const requirements = document.requirements.map(
        ({ id, text, criteria }) => `**${id}** ${inline(text, 1_000)}\n\n${list(criteria)}`,
      );
      return layOut(state, "prd", { summary, requirements, non_goals: list(document.nonGoals) });
    }
    case "design":
      return designText(state, document);
    case "ui": {
      const screens = document.screens.flatMap(({ name, layout, states, requirements }) => [
        `## ${inline(name, 200)}`,
        prose(layout),
        list(states),
        requirements.length > 0 ? `Serves ${inline(requirements.join(", "))}.` : "",
      ]);
      const { style, accessibility } = document;
      return layOut(state, "ui", { summary, screens, style: prose(style), accessibility: list(accessibility) });
    }
    case "tech-review": {
      const objections = document.objections.map((each) => `${each.document}: ${each.problem} Fix: ${each.fix}`);
      return layOut(state, "tech-review", { summary, objections: list(objections), risks: list(document.risks) });
    }
    case "deployment": {
      const files = bullets(document.files.map((file) => code(file)));
      return layOut(state, "deployment", {
        summary,
        running: running(document.product),
        files: files && [files, "These were reviewed. No image was built from them, and nothing was deployed."],
        output: document.output.trim() && fence(document.output, "", 4_000),
      });
    }
    case "note": {
      const sections = document.sections.flatMap(({ heading, text }) => [`## ${inline(heading, 200)}`, prose(text)]);
      return [`# ${inline(step)}`, summary, ...sections];
    }
  }
}

function designText(state: State, design: Design): string[] {
  const components = design.components.map(({ name, path, purpose, requirements }) => [
    inline(name, 200),
    code(path),
    inline(purpose, 1_000),
    inline(requirements.join(", ")),
  ]);
  return layOut(state, "design", {
    summary: prose(design.summary),
    running: [
      design.starter ? `There are no tests yet, so the first task sets them up for ${code(design.starter)}.` : "",
      design.product ? running(design.product) : "",
    ],
    components: table(["Component", "Path", "Purpose", "Requirements"], components),
    interfaces: list(design.interfaces.map(({ name, contract }) => `${name}: ${contract}`)),
    data: prose(design.data),
    decisions: list(design.decisions.map(({ chosen, instead, why }) => `${chosen}, and not ${instead}. ${why}`)),
  });
}

function running({ build, start, health }: Product): string {
  const built = build ? `is built with ${code(build)}, ` : "";
  return `The product ${built}starts with ${code(start)}, and shows its health at ${code(health)}.`;
}
