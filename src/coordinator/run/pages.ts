import { documentPath, FOLDERS, PLUGIN_PAGES } from "../../domain/folders.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import type { State } from "../../pipeline/state.ts";
import { STEPS } from "../../steps/index.ts";

/** A unit's pages. A step names them from its own folder, and so can write no other. */
export function pagesOf(state: State, key: string): Record<string, string> {
  const unit = state.units.get(key);
  if (!unit) return {};
  const { name, uses = name, gate, plugin } = stepOf(state, unit);
  const step = STEPS[uses];
  if (step && unit.latest?.kind === "document") return { [documentPath(name)]: step.render(state, unit).index };
  if (step && plugin) return { [`${PLUGIN_PAGES}/${key}.md`]: step.render(state, unit).index };
  if (!gate || !step) return {};
  const { folder, index } = FOLDERS[gate];
  const { index: indexPage, others } = step.render(state, unit);
  const pages = new Map(Object.entries({ ...others, [index]: indexPage }));

  // What was sent back stays below what replaced it, newest first.
  const later = new Map(pages);
  for (const { generation, output } of unit.superseded) {
    for (const [path, text] of Object.entries(step.documents?.(output, state) ?? {})) {
      if (text !== later.get(path))
        pages.set(path, `${pages.get(path) ?? ""}\n> [STALE — gen-${generation}]\n\n${text}`.trimStart());
      later.set(path, text);
    }
  }
  return Object.fromEntries([...pages].map(([path, text]) => [`${folder}/${path}`, text]));
}
