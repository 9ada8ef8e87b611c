#!/bin/sh
# Judges one pushed ref. A "refused" line is not shown to the client: the server makes it the ref's status.
set -f
ref=$1 new=$3

for pattern in $REFUSED_REFS; do
  case $ref in $pattern)
    echo "error: GH013: Repository rule violations found for $ref."
    echo "Review all repository rules at $RULES_URL"
    echo
    echo "- Cannot update this protected ref."
    echo "refused $ref push declined due to repository rule violations"
    exit 1
  esac
done

[ "$IS_JOB" = true ] && [ "$new" != 0000000000000000000000000000000000000000 ] || exit 0
workflow=$(git rev-list "$new" --not --all |
  git diff-tree --stdin -r -c --root --name-only --no-commit-id -- .github/workflows | head -n 1)
[ -n "$workflow" ] || exit 0
echo "refused $ref refusing to allow a GitHub App to create or update workflow \`$workflow\` without \`workflows\` permission"
exit 1
