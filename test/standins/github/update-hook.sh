#!/bin/sh
# Judges one pushed ref. A "refused" line is not shown to the client: the server makes it the ref's status.
set -f
ref=$1 old=$2 new=$3 none=0000000000000000000000000000000000000000

violates() {
  echo "error: GH013: Repository rule violations found for $ref."
  echo "Review all repository rules at $RULES_URL"
  echo
  echo "- $1"
  echo "refused $ref push declined due to repository rule violations"
  exit 1
}

case $FAULT in
  commit_refs) echo "fatal error in commit_refs" && echo "refused $ref failure" && exit 1 ;;
  internal) echo "refused $ref Internal Server Error" && exit 1 ;;
  workflow-timeout)
    echo "refused $ref Unable to determine if workflow can be created or updated due to timeout; \`workflows\` scope may be required."
    exit 1
    ;;
esac

for pattern in $REFUSED_REFS; do
  case $ref in $pattern) violates "Cannot update this protected ref." ;; esac
done

[ "$new" != $none ] || exit 0
case " $SIGNED_REFS " in *" $ref "*)
  for commit in $(git rev-list "$new" --not --branches); do
    [ -e "signed/$commit" ] || violates "Commits must have verified signatures."
  done
esac

[ "$IS_JOB" = true ] || exit 0
# Most pushes are to a board, which has never held a workflow.
[ -n "$(git rev-list --max-count=1 --full-history "$new" -- .github/workflows)" ] || exit 0

# A workflow file needs no permission if another branch has it, with the same path and content.
judge() {
  for branch in $(git for-each-ref --format='%(refname)' refs/heads); do
    [ "$branch" != "$ref" ] && [ "$(git rev-parse -q --verify "$branch:$2")" = "$1" ] && return
  done
  echo "refused $ref refusing to allow a GitHub App to create or update workflow \`$2\` without \`workflows\` permission"
  exit 1
}

# What the new commits write or delete, and all that a branch gains, even from old commits.
workflows() {
  git rev-list "$new" --not --all | git diff-tree --stdin -r -c --root --no-commit-id -- .github/workflows
  case $ref in refs/heads/*)
    [ "$old" != $none ] || old=$(git hash-object -t tree /dev/null)
    git diff-tree -r --diff-filter=d "$old" "$new" -- .github/workflows
  esac
}

changed=$(workflows)
[ -n "$changed" ] || exit 0
printf '%s\n' "$changed" | awk -F '\t' '{ count = split($1, fields, " "); print fields[count - 1], $2 }' | while read -r blob path; do
  [ "$(git rev-parse -q --verify "$old:$path")" = "$blob" ] || judge "$blob" "$path"
done
