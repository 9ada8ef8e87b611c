import { architecture } from "./architecture/step.ts";
import { develop } from "./develop/step.ts";
import { docs } from "./docs/step.ts";
import { finish } from "./finish/step.ts";
import { plan } from "./plan/step.ts";
import { qa } from "./qa/step.ts";
import { rescan } from "./rescan/step.ts";
import { pullReview } from "./review/pull.ts";
import { review } from "./review/step.ts";
import { scan } from "./scan/step.ts";
import type { Step } from "./step.ts";
import { sync } from "./sync/step.ts";

/** The code for each step that a flow can name. */
export const STEPS: Record<string, Step> = {
  scan,
  plan,
  architecture,
  docs,
  develop,
  qa,
  review,
  "final-review": review,
  "pull-review": pullReview,
  rescan,
  finish,
  sync,
};
