# Runs the ctest command in its arguments, on a build that is known to be whole and of this tree.
build=$("$@" -N 2>/dev/null | sed -n 's/^Test project //p' | head -n 1)
while [ -n "$build" ] && [ ! -f "$build/CMakeCache.txt" ]; do build=${build%/*}; done

if [ -n "$build" ]; then
  # CMake answers this query with the sources of each program.
  api=$build/.cmake/api/v1
  mkdir -p "$api/query" && : >"$api/query/codemodel-v2"
  if ! { cmake "$build" && cmake --build "$build" ${DG_CONFIG:+--config "$DG_CONFIG"}; } >"$DG_REPORT.log" 2>&1; then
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
