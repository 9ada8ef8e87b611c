import { languageOf } from "../../../syntax/languages/index.ts";
import { hasTestName, isTestSupport } from "../../../testing/sides.ts";

const NOT_PRODUCT = [
  /(^|\/)(\.[^/]+|node_modules|vendor(ed)?|_vendor|third_party|_?examples?|samples?|demos?|docs?|website|bench(marks?|es)?|perf[\w-]*|fuzz|templates?|fixtures?)\//,
  /^(scripts?|tools|hack|ci)\/|(^|\/)(dist|build|out|coverage|gen|_*generated_*|migrations|mocks?)\//,
  /(^|\/)(\.[^/]+|setup\.py|noxfile\.py|bench\w*\.\w+|(gulp|grunt)file\.\w+)$|-(test|spec)\.\w+$|\.(config|conf|bench|d|min|pb|stories)\.\w+$|[._](pb2\w*|gen|generated)\.\w+$/i,
];

/** Code that people write and the project ships: no test, sample, tooling, or generated or borrowed file. */
export const isProduct = (path: string): boolean =>
  languageOf(path) !== undefined &&
  !hasTestName(path) &&
  !isTestSupport(path) &&
  !NOT_PRODUCT.some((pattern) => pattern.test(path));
