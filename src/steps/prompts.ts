import architect from "./architecture/prompt.md";
import developer from "./develop/prompt.md";
import docValidator from "./docs/prompt.md";
import bug from "./plan/bug.md";
import planner from "./plan/prompt.md";
import qaTester from "./qa/prompt.md";
import rescan from "./rescan/prompt.md";
import analyst from "./review/prompt.md";
import pull from "./review/pull.md";
import scan from "./scan/prompt.md";
import spec from "./scan/spec.md";
import groundRules from "./shared/ground-rules.md";
import conflicts from "./sync/prompt.md";

/** The prompts that a team can edit, as `.github/dev-genius/prompts/<name>.md`. */
export const PROMPTS = {
  "ground-rules": groundRules,
  "codebase-analyst": scan,
  "codebase-analyst-spec": spec,
  "codebase-analyst-rescan": rescan,
  planner,
  "planner-bug": bug,
  architect,
  "doc-validator": docValidator,
  developer,
  "developer-conflicts": conflicts,
  "qa-tester": qaTester,
  analyst,
  "analyst-pull-request": pull,
};
