# Tags the version in package.json. The tag's commit is main's head with the built dist/ added, so that
# `uses: owner/repo@v1` and `npm install` of the tag work while main holds no bundle.
name: Release

on:
  workflow_dispatch:

permissions: {}
cache-mode: none

concurrency:
  group: release

jobs:
  build:
    name: Build
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read # fetch the source
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - name: Install the dependencies
        run: npm ci --ignore-scripts

      - name: Build
        run: npm run build

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist
          if-no-files-found: error

  # A job of its own, so that no dependency runs beside the token that can write.
  tag:
    name: Tag
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # push the tags
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist

      - name: Put the bundle on the tag
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          version=$(node -p 'require("./package.json").version')
          # An artifact keeps no file modes.
          chmod +x dist/dg.mjs
          # With these gone, npm takes the tag as it is and does not build it again.
          npm pkg delete scripts devDependencies
          git add --force dist package.json
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "Release $version"
          # A version's own tag never moves, so a second release of it is refused whole. The major tag follows releases.
          refs=("HEAD:refs/tags/v$version")
          [[ $version == *-* ]] || refs+=("+HEAD:refs/tags/v${version%%.*}")
          auth=$(printf 'x-access-token:%s' "$GITHUB_TOKEN" | base64 -w0)
          git -c "http.extraHeader=Authorization: Basic $auth" push --atomic origin "${refs[@]}"
