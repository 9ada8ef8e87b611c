import type { Step } from "../expert/step.ts";
import { architecture } from "./architecture/step.ts";
import { ask } from "./ask/step.ts";
import { develop } from "./develop/step.ts";
import { docs } from "./docs/step.ts";
import { finish } from "./finish/step.ts";
import { brief } from "./idea/brief/step.ts";
import { design } from "./idea/design/step.ts";
import { devops } from "./idea/devops/step.ts";
import { note } from "./idea/note/step.ts";
import { prd } from "./idea/prd/step.ts";
import { techReview } from "./idea/tech-review/step.ts";
import { ui } from "./idea/ui/step.ts";
import { plan } from "./plan/step.ts";
import { plugin } from "./plugin/step.ts";
import { qa } from "./qa/step.ts";
import { rescan } from "./rescan/step.ts";
import { pullReview } from "./review/pull.ts";
import { review } from "./review/step.ts";
import { revise } from "./revise/step.ts";
import { suggestions } from "./revise/suggestions.ts";
import { scan } from "./scan/step.ts";
import { sync } from "./sync/step.ts";

/** The code for each step that a flow can name. */
export const STEPS: Record<string, Step> = {
  brief,
  prd,
  design,
  ui,
  "tech-review": techReview,
  note,
  scan,
  plan,
  architecture,
  docs,
  develop,
  suggestions,
  revise,
  qa,
  review,
  "pull-review": pullReview,
  ask,
  devops,
  rescan,
  finish,
  sync,
  plugin,
};
