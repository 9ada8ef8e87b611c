#!/bin/sh
# Judges one pushed ref. A "refused" line is not shown to the client: the server makes it the ref's status.
set -f
ref=$1 new=$3

violates() {
  echo "error: GH013: Repository rule violations found for $ref."
  echo "Review all repository rules at $RULES_URL"
  echo
  echo "- $1"
  echo "refused $ref push declined due to repository rule violations"
  exit 1
}

for pattern in $REFUSED_REFS; do
  case $ref in $pattern) violates "Cannot update this protected ref." ;; esac
done

[ "$new" != 0000000000000000000000000000000000000000 ] || exit 0
case " $SIGNED_REFS " in *" $ref "*)
  for commit in $(git rev-list "$new" --not --branches); do
    [ -e "signed/$commit" ] || violates "Commits must have verified signatures."
  done
esac

[ "$IS_JOB" = true ] || exit 0
workflow=$(git rev-list "$new" --not --all |
  git diff-tree --stdin -r -c --root --name-only --no-commit-id -- .github/workflows | head -n 1)
[ -n "$workflow" ] || exit 0
echo "refused $ref refusing to allow a GitHub App to create or update workflow \`$workflow\` without \`workflows\` permission"
exit 1
