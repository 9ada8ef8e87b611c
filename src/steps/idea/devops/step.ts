import type { Document } from "../../../domain/outputs/documents.ts";
import { planOf, productOf } from "../../../expert/lookups.ts";
import { sendBack } from "../../../expert/step.ts";
import { testbedFor } from "../../../expert/testbed.ts";
import { accepted } from "../../../pipeline/state.ts";
import { describeStart, runProduct } from "../../../quality/product.ts";
import { documentStep } from "../document-step.ts";

/** Builds and starts the finished product. The report holds only what the harness saw. */
export const devops = documentStep(async (context) => {
  const { state, settings } = context;
  const product = productOf(state, settings);
  if (!product) throw new Error("The step needs a product, and the run has none");
  const run = await runProduct((await testbedFor(context)).testbed, state.head, product);
  const broken = run.answers.filter(({ status }) => !status || status >= 400);
  const faults = broken.map(({ path, status }) => `${path} ${status ? `answered ${status}` : "did not answer"}.`);
  const healthy = run.status === "healthy" && faults.length === 0;
  const summary = [
    healthy ? "The product starts:" : "The product does not run:",
    describeStart(run, product),
    ...faults,
  ].join(" ");
  const own = new Set(planOf(state).tasks.flatMap(({ id, role }) => (role === "devops" ? id : [])));
  const files = accepted(state, "work").flatMap((work) => (own.has(work.task) ? work.files : []));
  const document: Document = { kind: "deployment", summary, product, healthy, files, output: run.output };
  return {
    output: { kind: "document", document },
    ending: healthy
      ? { kind: "pass", summary }
      : sendBack("BLOCKER", "The product does not run", [`${summary}\n${run.output}`]),
  };
});
