import { posix } from "node:path";
import { quote } from "../script.ts";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, outermost, pathsUnder, type View } from "../view.ts";
import type { Ecosystem, Project } from "./ecosystem.ts";

const MANIFESTS = /^(Makefile\.PL|Build\.PL|cpanfile|dist\.ini)$/;
// Without cpanm, the machine's modules have to do.
const INSTALL = "! command -v cpanm >/dev/null || cpanm --quiet --notest --local-lib local --installdeps .";

function projectIn(view: View, dir: string): Project {
  const has = (name: string): boolean => view.files.has(posix.join(dir, name));
  const paths = pathsUnder(view, dir).map((path) => posix.relative(dir, path));
  const builder = has("Makefile.PL") ? "perl Makefile.PL && make" : has("Build.PL") && "perl Build.PL && ./Build";
  const build = paths.some((path) => path.endsWith(".xs")) && builder;
  return {
    dir,
    test: paths.some((path) => /^t\/.*\.t$/.test(path)) ? `prove ${build ? "-b" : "-l"} -r t` : null,
    environment: [`export PERL5LIB="$PWD"/${quote(posix.join(dir, "local/lib/perl5"))}\${PERL5LIB:+:"$PERL5LIB"}`],
    setup: () => (builder || has("cpanfile") ? { install: INSTALL } : null),
    build: async () => (build ? [{ text: build, dir }] : []),
  };
}

export const perl: Ecosystem = {
  name: "Perl",
  manifests: ["Makefile.PL", "Build.PL", "cpanfile", "dist.ini"],
  files: [
    { name: /cpanfile/, kind: "list" },
    { name: /cpanfile\.snapshot/, kind: "lockfile" },
  ],
  version: "perl --version",
  hosts: ["www.cpan.org", "cpan.metacpan.org", "cpanmetadb.plackperl.org"],
  installs: { own: /^(cpanm .*--installdeps|carton install|cpm install)/ },
  projects(view, isAlone) {
    const marked = outermost(foldersWith(view, MANIFESTS));
    const isBare = marked.length === 0 && isAlone && [...view.files.keys()].some((path) => /^t\/[^/]+\.t$/.test(path));
    return (isBare ? ["."] : marked).map((dir) => projectIn(view, dir));
  },
  isLastResort: true,
  toolchains: async (view, dir) => [await toolchainOf(view, dir, "perl", {})],
  installed: /(^|\/)local\/(lib\/perl5|bin|man)(\/|$)/,
};
