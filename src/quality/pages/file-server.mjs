// Runs in the sandbox, and serves plain files from the first of its folders that has each.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const folders = process.argv.slice(1);
// A browser tells the other kinds by their bytes.
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".htm": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

const stat = (path) => statSync(path, { throwIfNoEntry: false });

function answer({ pathname, search }, response) {
  // From the root, `..` leads nowhere.
  const path = join("/", decodeURIComponent(pathname));
  for (const place of folders.map((folder) => join(folder, path))) {
    const file = stat(place)?.isDirectory() ? join(place, "index.html") : place;
    if (!stat(file)?.isFile()) continue;
    if (file !== place && !path.endsWith("/"))
      return response.writeHead(302, { location: `${pathname}/${search}` }).end();
    const type = TYPES[extname(file).toLowerCase()];
    const content = createReadStream(file).on("error", () => response.destroy());
    return content.pipe(response.writeHead(200, type && { "content-type": type }));
  }
  response.writeHead(404).end("Not found");
}

createServer((request, response) => {
  try {
    answer(new URL(request.url, "http://localhost"), response);
  } catch {
    response.writeHead(404).end("Not found");
  }
}).listen(process.env.PORT, "127.0.0.1");
