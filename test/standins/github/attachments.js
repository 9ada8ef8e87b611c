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
  const signed = `/_downloads/${world.nextId()}`;
  world.downloads.set(signed, content);
  if (isPublic) world.attachments.set(path, storedAt ?? world.serverUrl + signed);
  return world.serverUrl + path;
}

/** No token of a job or an App opens an attachment. */
export function serveAttachment({ site }, { url, headers }) {
  const location = site.worlds.map(({ attachments }) => attachments.get(url)).find(Boolean);
  return location && !headers.authorization
    ? { status: 302, headers: { location } }
    : { status: 404, body: "Not Found" };
}
