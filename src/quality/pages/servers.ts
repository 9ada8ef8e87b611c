import { posix } from "node:path";
import type { Page } from "../../domain/outputs/pages.ts";
import type { Product } from "../../domain/outputs/product.ts";
import { scriptsIn } from "../../testing/ecosystems/index.ts";
import { scriptFor } from "../../testing/recipe/checks.ts";
import { inFolder } from "../../testing/script.ts";
import { isTestSupport } from "../../testing/sides.ts";
import { foldersWith, isUnder, type View } from "../../testing/view.ts";
import { ownProgram } from "../product.ts";
import fileServer from "./file-server.mjs?raw";

/** One way to have the pages served. */
export interface Server extends Pick<Product, "build" | "start" | "health"> {
  name: string;
  /** Nobody has said that it serves pages, or on which port. */
  isGuess: boolean;
}

const HTML = /\.html?$/i;
const TEMPLATE = /\.([jt]sx|vue|svelte|astro|ejs|pug|hbs|handlebars|njk|liquid)$/;
/** Not `index.js.ejs`, from which a generator makes code. */
const PAGE_TEMPLATE = /(^|\/)[^./]+(\.html?)?\.(ejs|pug|hbs|handlebars|njk|liquid)$/;
const COMPONENT = /\.([jt]sx|vue|svelte)$/;
const STYLE_SHEET = /\.(p?css|s[ac]ss|less|styl)$/i;
const STYLE_OR_MARKUP =
  /\.(p?css|s[ac]ss|less|styl|svg|erb|haml|slim|twig|jinja2?|j2|cshtml|razor|heex|tmpl|blade\.php)$/i;
const NOT_THE_PRODUCT = /(^|\/)(\.[^/]+|node_modules|vendor|third_party|coverage|htmlcov|fixtures?)\//;
/** The first as a rule needs no build. */
const SCRIPTS = ["dev", "start", "serve", "preview"];
const BUILDS_AS_IT_SERVES =
  /\b(vite|next|nuxt|nuxi|astro|ng|parcel|webpack(-dev-server)?|(react|vue-cli)-(scripts|service)|eleventy)\b(?! preview)(?<!next(?= start))/;
const MOST_PACKAGES = 3;

const isOwn = (path: string): boolean => !NOT_THE_PRODUCT.test(path) && !isTestSupport(path);
const isPageFile = (path: string): boolean => (HTML.test(path) || TEMPLATE.test(path)) && isOwn(path);
export const shapesAPage = (path: string): boolean => isPageFile(path) || (STYLE_OR_MARKUP.test(path) && isOwn(path));
const shallowFirst = (paths: string[]): string[] => paths.toSorted((a, b) => a.split("/").length - b.split("/").length);

/** Whether there is anything to look at. The `view` is made only if the files' names leave that open. */
export async function hasPages(
  paths: Iterable<string>,
  view: () => Promise<View>,
  product: Product | undefined,
): Promise<boolean> {
  const shaping = [...paths].filter(shapesAPage);
  const files = shaping.filter(isPageFile);
  if (product?.pages.length || files.some((path) => product || HTML.test(path))) return true;
  // The style sheets of a library of components are for other people's pages.
  const isSite =
    files.some((path) => PAGE_TEMPLATE.test(path)) ||
    (shaping.some((path) => STYLE_SHEET.test(path)) && !files.some((path) => COMPONENT.test(path)));
  if (files.length === 0 && !isSite) return false;
  const seen = await view();
  return scriptServers(seen, "/").length > 0 || (isSite && Boolean(scriptFor("build", endingScripts(seen, "."))));
}

/** The ways that are worth trying for these pages, the likeliest first. */
export function serversFor(view: View, pages: Page[], product: Product | undefined): Server[] {
  const paths = pages.map(({ path }) => path.replace(/[?#].*/, ""));
  const scripts = product
    ? [{ ...product, name: product.start, isGuess: false }]
    : scriptServers(view, paths[0] ?? "/");
  // A page may ask for /style.css from its own folder, and `/` may be public/index.html.
  const [index] = shallowFirst([...view.files.keys()].filter((path) => /(^|\/)index\.html$/.test(path) && isOwn(path)));
  const around = paths.flatMap((path) =>
    path.split("/").map((_, end, parts) => `.${parts.slice(0, end + 1).join("/")}`),
  );
  const folders = [
    ...new Set([".", ...around, posix.dirname(index ?? "."), "dist", "build", "_site"].map(posix.normalize)),
  ].filter((folder) => !HTML.test(folder) && !folder.startsWith(".."));
  const isFile = (path: string): boolean =>
    folders.some((folder) => ["", "index.html"].some((name) => view.files.has(posix.join(folder, path, name))));
  if (scripts.length > 0 && !paths.some(isFile)) return scripts;
  const start = ownProgram(fileServer, ...folders);
  const files = { name: "plain files", start, health: paths[0] ?? "/", isGuess: true };
  const build = product?.build ?? scriptFor("build", endingScripts(view, "."));
  return [...scripts, ...(build ? [{ ...files, name: `plain files after ${build}`, build }] : []), files];
}

function endingScripts(view: View, dir: string): ReturnType<typeof scriptsIn> {
  return scriptsIn(view, dir).filter(({ text }) => !/\s--watch\b/.test(text));
}

function scriptServers(view: View, health: string): Server[] {
  const files = [...view.files.keys()].filter(isPageFile);
  const packages = foldersWith(view, /^package\.json$/).filter((dir) => files.some((path) => isUnder(path, dir)));
  const servers = shallowFirst(packages).map((dir) => {
    const scripts = scriptsIn(view, dir);
    const build = scriptFor("build", endingScripts(view, dir));
    return SCRIPTS.flatMap((name) => scripts.filter((script) => script.name === name)).map(({ text, command }) => ({
      name: inFolder(dir, command),
      start: inFolder(dir, command),
      build: build && !BUILDS_AS_IT_SERVES.test(text) ? inFolder(dir, build) : undefined,
      health,
      isGuess: true,
    }));
  });
  return servers
    .filter(({ length }) => length > 0)
    .slice(0, MOST_PACKAGES)
    .flat();
}
