/**
 * Uploads a file as a person does in a comment box, and returns its address. Only that of a public repository can be
 * fetched without a browser's session. `storedAt` replaces the signed address that it redirects to.
 */
export function attach(world, name, content, { isPublic = true, storedAt } = {}) {
  const path = `/user-attachments/files/${world.nextId()}/${encodeURIComponent(name)}`;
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
