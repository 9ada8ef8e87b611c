import type { StarterKit } from "../ecosystem.ts";
import { parseManifest } from "./manifest.ts";

const MANIFEST = `${JSON.stringify({ autoload: { "psr-4": { "App\\": "src/" } } }, null, 4)}\n`;
const settings = (vendor: string): string => `<?xml version="1.0" encoding="UTF-8"?>
<phpunit bootstrap="${vendor}/autoload.php">
    <testsuites>
        <testsuite name="tests">
            <directory>tests</directory>
        </testsuite>
    </testsuites>
</phpunit>
`;

export const starter: StarterKit = {
  name: "php",
  source: /\.php$/,
  start({ paths, textOf }) {
    const { config, "require-dev": tools } = parseManifest(textOf("composer.json") ?? "{}");
    const vendor = /^[\w./-]+$/.exec(`${config["vendor-dir"] ?? ""}`)?.[0] ?? "vendor";
    const hasSettings = paths.some((path) => /^phpunit(\.dist)?\.xml(\.dist)?$/.test(path));
    return {
      runner: "PHPUnit",
      test: "phpunit",
      guide: "Test files are tests/**/*Test.php. They find what composer.json autoloads, and require any other file.",
      files: {
        "composer.json": MANIFEST,
        ".gitignore": `/${vendor}/\n.phpunit.result.cache\n`,
        "tests/.gitkeep": "",
        ...(!hasSettings && { "phpunit.xml.dist": settings(vendor) }),
      },
      // Composer takes the newest that this PHP can run.
      dependency: "phpunit/phpunit" in tools ? undefined : { name: "phpunit/phpunit", version: "latest" },
    };
  },
};
