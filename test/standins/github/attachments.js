import { randomUUID } from "node:crypto";

/**
 * Uploads a file as a person does in a comment box, and returns its address. Only that of a public repository can be
 * fetched without a browser's session. An image or a video, which goes by its name, gets an address without one.
 * `storedAt` replaces the signed address that it redirects to.
 */
export function attach(world, name, content, { isPublic = true, storedAt } = {}) {
  const isAsset = /\.(png|jpe?g|gif|webp|svg|mp4|mov|webm)$/i.test(name);
  const place = isAsset ? `assets/${randomUUID()}` : `files/${world.nextId()}/${encodeURIComponent(name)}`;
  const path = `/user-attachments/${place}`;
  const signed = isAsset
    ? `/1/${world.nextId()}-${place.slice(7)}.${name.split(".").at(-1)}?jwt=${randomUUID()}`
    : `/_downloads/${world.nextId()}`;
  world.downloads.set(signed, content);
  if (isPublic) world.attachments.set(path, storedAt ?? world.serverUrl + signed);
  return world.serverUrl + path;
}

/** Adds `body_html` to whatever has a body. Of the rendering, only the signed addresses of its images are there. */
export function withHtml(world, shape) {
  if (Array.isArray(shape)) return shape.map((each) => withHtml(world, each));
  if (typeof shape?.body !== "string") return shape;
  const signed = [...shape.body.matchAll(/\/user-attachments\/assets\/([\w-]{36})/g)].flatMap(
    ([, id]) => [...world.downloads.keys()].find((path) => path.includes(id)) ?? [],
  );
  return { ...shape, body_html: signed.map((path) => `<img src="${world.serverUrl}${path}">`).join("") };
}

/** No token of a job or an App opens an attachment. */
export function serveAttachment({ site }, { url, headers }) {
  const location = site.worlds.map(({ attachments }) => attachments.get(url)).find(Boolean);
  return location && !headers.authorization
    ? { status: 302, headers: { location } }
    : { status: 404, body: "Not Found" };
}
