/** `host:path`, as scp writes it. */
const SCP = /^(?:[^@/]+@)?([^/:]+):(?!\/\/)\/?/;

/** A user name, a password or a query can be a credential. An SSH login is none. */
export function withoutCredentials(address: string): string {
  const [, scheme, login = "", rest = ""] = /^(.*?:\/\/)([^/]*@)?([^?#]*)/s.exec(address) ?? [];
  if (!scheme) return address;
  return `${scheme}${/ssh/.test(scheme) ? login.replace(/:.*@/s, "@") : ""}${rest}`;
}

/** Where a repository is fetched from over HTTP, given its address in a file of `parent`. Null for a folder or a helper. */
export function webAddress(address: string, parent: string): URL | null {
  const home = URL.parse(`${parent.replace(/\/+$/, "")}/`);
  const isRelative = /^\.\.?\//.test(address);
  if (address.includes("::") && !address.includes("[")) return null;
  const url = isRelative ? URL.parse(address, home?.href) : URL.parse(address.replace(SCP, "ssh://$1/"));
  if (!url?.hostname) return null;
  const path = url.pathname.replace(/\/+$/, "");
  if (/^https?:$/.test(url.protocol)) return new URL(`${url.origin}${path}`);
  if (!/^(git\+)?ssh:$|^git:$/.test(url.protocol)) return null;
  return URL.parse(`${url.hostname === home?.hostname ? home.origin : `https://${url.hostname}`}${path}`);
}
