import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveAttachment } from "./attachments.js";
import { isForCache, serveCache } from "./cache.js";
import { serveDownload } from "./ci.js";
import { serveGit } from "./git-http.js";
import { throwBreaches } from "./published/breaches.js";
import { serveRest } from "./rest.js";
import { APP_PATHS, serveApp } from "./routes/app.js";

const SERVICES = { api: serveRest, _downloads: serveDownload, "user-attachments": serveAttachment };

/** A server on loopback for any number of repositories, which `startGitHub` adds, and at most one App. */
export async function startSite() {
  const server = createServer(async (request, response) => {
    try {
      const body = await buffer(request);
      const serve = request.url.includes("?jwt=") ? serveDownload : (SERVICES[request.url.split("/")[1]] ?? serveGit);
      const answer =
        (isForCache(request) ? serveCache(site, request, body) : site.app?.notYetAccepted(request)) ??
        (await (APP_PATHS.test(request.url)
          ? serveApp(site, request, body)
          : serve(worldOf(site, request), request, body)));
      response.writeHead(answer.status, answer.headers).end(answer.body);
    } catch (error) {
      if (request.complete) console.error("The GitHub stand-in failed:", error);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site = {
    serverUrl: `http://127.0.0.1:${server.address().port}`,
    worlds: [],
    app: null,
    cache: { tokens: new Map(), entries: [] },
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
      throwBreaches();
    },
  };
  return site;
}

/** A token is for one repository, which then answers 404 for any other. */
function worldOf({ worlds }, { url, headers: { authorization = "" } }) {
  const [scheme, value = ""] = authorization.split(" ");
  const token = /basic/i.test(scheme) ? Buffer.from(value, "base64").toString().split(":")[1] : value;
  return worlds.find((world) => world.tokens.has(token) || world.downloads.has(url)) ?? worlds[0];
}
