import { posix } from "node:path";
import { quote } from "../../script.ts";
import type { Adding } from "../ecosystem.ts";

const REQUIRE = "COMPOSER_NO_AUDIT=1 composer require --no-interaction --no-install --no-scripts --no-plugins";

export const adding: Adding = {
  manifests: /(^|\/)composer\.json$/,
  names: /^[a-z0-9][a-z0-9_.-]*\/[a-z0-9][a-z0-9_.-]*$/,
  example: "monolog/monolog",
  add(_view, manifest, { name, version, dev }) {
    const wanted = quote(version === "latest" ? name : `${name}:${version}`);
    return { dir: posix.dirname(manifest), setup: { install: `${REQUIRE}${dev ? " --dev" : ""} ${wanted}` } };
  },
};
