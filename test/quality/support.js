/** Put together here, so that no scanner finds one in this repository. */
export const FAKE_TOKEN = ["ghp", "Zx81".repeat(9)].join("_");

/** A page that is quick, one that blocks the browser, and API paths that are quick and slow. */
export const SERVER = `import { createServer } from "node:http";
const page = (head) => \`<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title>\${head}<h1>Shop</h1>\`;
const busy = "for (const end = Date.now() + 2000; Date.now() < end; );";
const pages = { "/": page(""), "/heavy": page(\`<script>\${busy} setTimeout(() => { \${busy} }, 100)</script>\`) };
let slow = 0;
createServer((request, response) => {
  if (pages[request.url]) return response.writeHead(200, { "content-type": "text/html" }).end(pages[request.url]);
  if (request.url === "/api/slow") return setTimeout(() => response.end("[]"), ++slow % 40 === 0 ? 600 : 0);
  response.writeHead(request.url === "/api/items" ? 200 : 404).end("[]");
}).listen(process.env.PORT);
`;
