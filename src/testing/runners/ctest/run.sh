# Runs the ctest command in its arguments, on a build that is known to be whole and of this tree.
unset -f cmake
build=$("$@" -N 2>/dev/null | sed -n 's/^Test project //p' | head -n 1)
while [ -n "$build" ] && [ ! -f "$build/CMakeCache.txt" ]; do build=${build%/*}; done

# Prints the targets that the tests in $DG_FILES may need: all that an earlier build made, less the programs of other
# tests. It fails unless each of those files is compiled into a program, and no test waits for another.
needed() {
  local home programs found target name file own
  home=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt")
  programs=$("$@" --show-only=json-v1) && ! grep -qE '"(FIXTURES_\w+|DEPENDS)"' <<<"$programs" || return 1
  programs=$(grep -A 2 '"command" :' <<<"$programs")
  for target in "$api"/reply/target-*.json; do
    name=$(sed -n 's/^\t"name" : "\(.*\)",$/\1/p' "$target")
    file=$(sed -n '/^\t"artifacts"/,/^\t]/s/.*"path" : "\(.*\)"/\1/p' "$target" | head -n 1)
    [[ $file == /* ]] || file=$build/$file
    own=$(sed -n "/^\t\"sources\"/,/^\t]/s|.*\"path\" : \"\(.*\)\".*|$home/\1|p" "$target")
    if found+=$(grep -Fx "$DG_FILES" <<<"$own")$'\n'; then echo "$name"
    elif grep -qF "\"$file\"" <<<"$programs" && grep -qE '/tests?/' <<<"${own//"$DG_ROOT"/}"; then continue
    elif [ -f "$file" ]; then echo "$name"; fi
  done
  ! grep -qvFx "$found" <<<"$DG_FILES"
}

make_tests() {
  local targets
  cmake "$build" || return
  if [ -n "$DG_FILES" ] && [ -d "$DG_BUILDS" ] && targets=$(needed "$@"); then targets="--target $targets"; else targets=; fi
  cmake --build "$build" ${DG_CONFIG:+--config "$DG_CONFIG"} $targets
}

if [ -n "$build" ]; then
  # CMake answers this query with the sources of each program.
  api=$build/.cmake/api/v1
  mkdir -p "$api/query" && : >"$api/query/codemodel-v2"
  if ! make_tests "$@" >"$DG_REPORT.log" 2>&1; then
    cat "$DG_REPORT.log"
    sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt" >"$DG_REPORT.unbuilt"
    exit 1
  fi
  # The next run starts from this build, unless its folder holds files of the repository too.
  if [ -n "$DG_BUILDS" ] && [[ $build == "$DG_ROOT"/* ]] && own=$(git -C "$build" ls-files) && [ -z "$own" ]; then
    kept=$DG_BUILDS/${build#"$DG_ROOT"/}
    rm -rf "$kept" && mkdir -p "$kept" && cp -a "$build/." "$kept"
  fi
  {
    sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt"
    for target in "$api"/reply/target-*.json; do tr -d '\n\t' <"$target" && echo; done
  } >"$DG_REPORT.targets"
fi

"$@" --show-only=json-v1 >"$DG_REPORT.tests"
set -o pipefail
"$@" --output-junit "$DG_REPORT" --output-on-failure 2>&1 | tee "$DG_REPORT.log"
