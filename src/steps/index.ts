import { architecture } from "./architecture/step.ts";
import { brief } from "./brief/step.ts";
import { design } from "./design/step.ts";
import { develop } from "./develop/step.ts";
import { devops } from "./devops/step.ts";
import { docs } from "./docs/step.ts";
import { finish } from "./finish/step.ts";
import { note } from "./note/step.ts";
import { plan } from "./plan/step.ts";
import { plugin } from "./plugin/step.ts";
import { prd } from "./prd/step.ts";
import { qa } from "./qa/step.ts";
import { rescan } from "./rescan/step.ts";
import { pullReview } from "./review/pull.ts";
import { review } from "./review/step.ts";
import { scan } from "./scan/step.ts";
import type { Step } from "./step.ts";
import { sync } from "./sync/step.ts";
import { techReview } from "./tech-review/step.ts";
import { ui } from "./ui/step.ts";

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
  qa,
  review,
  "pull-review": pullReview,
  devops,
  rescan,
  finish,
  sync,
  plugin,
};
