import groundRules from "../expert/ground-rules.md";
import architect from "./architecture/prompt.md";
import question from "./ask/prompt.md";
import backend from "./develop/backend.md";
import devops from "./develop/devops.md";
import frontend from "./develop/frontend.md";
import developer from "./develop/prompt.md";
import docValidator from "./docs/prompt.md";
import brief from "./idea/brief/prompt.md";
import design from "./idea/design/prompt.md";
import specialist from "./idea/note/prompt.md";
import pm from "./idea/prd/prompt.md";
import techLead from "./idea/tech-review/prompt.md";
import ui from "./idea/ui/prompt.md";
import amend from "./plan/amend.md";
import bug from "./plan/bug.md";
import scrumMaster from "./plan/idea.md";
import planner from "./plan/prompt.md";
import product from "./qa/idea.md";
import qaTester from "./qa/prompt.md";
import rescan from "./rescan/prompt.md";
import analyst from "./review/prompt.md";
import pull from "./review/pull.md";
import feedback from "./revise/prompt.md";
import scan from "./scan/prompt.md";
import setUp from "./scan/repair.md";
import spec from "./scan/spec.md";
import conflicts from "./sync/prompt.md";

/** The prompts that a team can edit, as `.github/dev-genius/prompts/<name>.md`. */
export const PROMPTS = {
  "ground-rules": groundRules,
  "codebase-analyst": scan,
  "codebase-analyst-spec": spec,
  "codebase-analyst-set-up": setUp,
  "codebase-analyst-rescan": rescan,
  "codebase-analyst-question": question,
  planner,
  "planner-amend": amend,
  "planner-bug": bug,
  architect,
  "doc-validator": docValidator,
  developer,
  "developer-conflicts": conflicts,
  "developer-feedback": feedback,
  "qa-tester": qaTester,
  analyst,
  "analyst-pull-request": pull,
  "pm-brief": brief,
  pm,
  "architect-design": design,
  "ui-designer": ui,
  "tech-lead": techLead,
  "scrum-master": scrumMaster,
  "frontend-developer": frontend,
  "backend-developer": backend,
  devops,
  "qa-tester-product": product,
  specialist,
};
