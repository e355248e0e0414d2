#!/bin/bash
# Every git command on an attempt's tree. It runs in a sandbox with no network, home or secret.
#   workspace.sh create | mark | snapshot | salvage | restore
# Variables: START, BRANCH, BASE; SETUP_TREE, KEPT_TREE, KEPT_COMMIT and LARGEST where they apply.
# Results are files in $out. Only `create` may trust what it finds in /git and /workspace.
set -euo pipefail
seed=/run/coppice/kit/git out=/run/coppice/out own=/git/worktrees/workspace
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 LC_ALL=C
cd /workspace

warn() { echo "$1" >>"$out/warnings"; }
strand() { warn "$1" && : >"$out/stranded"; }
remove() { rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX -- "$@" 2>/dev/null || :; rm -rf -- "$@"; }; }
descends() { git merge-base --is-ancestor "$1" "$2" 2>/dev/null; }
changed_paths() { git diff-tree -r -z --no-renames --name-only "$1" "$2" | sort -z; }
unstage() { git --literal-pathspecs reset -q "$1" --pathspec-from-file="$2" --pathspec-file-nul; }

# Writes the private repository's settings afresh, keeping only objects, refs and their logs.
seed_repository() {
  local part
  for part in objects refs logs; do
    [[ -d /git/$part && ! -L /git/$part ]] || remove "/git/$part"
  done
  remove /git/{HEAD,config,commondir,hooks,info,shallow,objects/info,packed-refs.lock}
  mkdir -p /git/{info,objects/info,objects/pack,refs/heads}
  find /git/refs -name '*.lock' -delete
  cp "$seed/config" /git/
  cp "$seed/alternates" /git/objects/info/
  cp "$seed/exclude" /git/info/
  [[ ! -f $seed/shallow ]] || cp "$seed/shallow" /git/
  [[ -f /git/packed-refs ]] || { remove /git/packed-refs && cp "$seed/packed-refs" /git/; }
  echo 'ref: refs/heads/unborn' >/git/HEAD
}

# Links /workspace to the repository again, whatever was done to either. Ends any half-done rebase or merge.
relink() {
  local part
  [[ ! -f $own/index ]] || cp -p "$own/index" /tmp/index 2>/dev/null || :
  seed_repository
  [[ -d /git/worktrees && ! -L /git/worktrees ]] || remove /git/worktrees
  [[ -d $own && ! -L $own ]] || remove "$own"
  mkdir -p "$own"
  chmod u+rwx "$own"
  # Submodules that the agent fetched keep their repositories in `modules`.
  for part in "$own"/* .git; do
    [[ $part == "$own/modules" ]] || remove "$part"
  done
  echo "gitdir: $own" >.git
  echo /workspace/.git >"$own/gitdir"
  echo ../.. >"$own/commondir"
  echo "ref: refs/heads/$BRANCH" >"$own/HEAD"
  [[ ! -f /tmp/index ]] || cp -p /tmp/index "$own/index"
}

move_branch() { git update-ref --no-deref "refs/heads/$BRANCH" "$1"; }

# Git would record a repository inside the tree as a bare pointer, and its files would be lost.
open_nested_repositories() {
  local path again=1 mode
  git ls-tree -r -z "$START" | { grep -z '^160000 ' || :; } | cut -z -f2- >/tmp/submodules
  while IFS=$'\t' read -r -d '' mode path; do
    if [[ $mode == 160000* && -e $path/.git ]] && ! grep -qzxF -- "$path" /tmp/submodules; then
      git update-index --force-remove -- "$path"
    fi
  done < <(git ls-files -z --stage | grep -z '^160000 ')
  while [[ $again ]]; do
    again=
    while IFS= read -r -d '' path; do
      if [[ -f $path.git ]] && grep -qs '^gitdir: /git/worktrees/' -- "$path.git"; then
        printf '/%s\n' "$path" | sed 's/[][\\*? ]/\\&/g' >>/git/info/exclude
        [[ ! $(git -C "$path" status --porcelain 2>&1) ]] || strand "$path is another worktree, whose uncommitted changes are not on the branch"
        continue
      fi
      mv -T -- "$path.git" "$(mktemp -d /git/nested.XXXXXX)/git"
      warn "$path was a repository of its own; its files are on the branch, its history is not"
      again=1
    done < <(git ls-files -z --others --exclude-standard | grep -z '/$')
  done
}

report_submodules() {
  local path
  while IFS= read -r -d '' path; do
    [[ -d $path && $(ls -A -- "$path") ]] || continue
    if [[ ! -e $path/.git || $(git -C "$path" status --porcelain 2>&1) ||
      $(git -C "$path" rev-parse HEAD 2>&1) != "$(git rev-parse "$START:$path")" ]]; then
      strand "the submodule $path has changes of its own, which are not on the branch"
    fi
  done </tmp/submodules
}

# Branches, and other worktrees' commits, that $1 does not reach. The newest comes first.
other_tips() {
  local tip
  {
    git for-each-ref --sort=-committerdate --format='%(objectname)' --no-merged="$1" refs/heads
    git worktree list --porcelain | sed -n 's/^HEAD //p'
  } 2>/dev/null | while read -r tip; do
    descends "$tip" "$1" || ! git cat-file -e "$tip" 2>/dev/null || echo "$tip"
  done
}

stage_everything() {
  local entry path left_out=()
  # These marks hide edits from git.
  while IFS= read -r -d '' entry; do
    path=${entry:2}
    git update-index --no-assume-unchanged -- "$path"
    [[ ! -e $path ]] || git update-index --no-skip-worktree -- "$path"
  done < <(git ls-files -z -v | grep -z '^[a-zS] ')
  if [[ ${LARGEST-} ]]; then
    # shellcheck disable=SC2016 # the inner sh expands these
    while IFS= read -r -d '' path; do
      left_out+=(":(exclude,literal)$path")
      warn "$path is too large, and was left off the branch"
    done < <(git ls-files -z --others --modified --exclude-standard |
      xargs -0 -r sh -c 'for f; do find "./$f" -maxdepth 0 -type f -size "+$0c" -printf "%p\0"; done' "$LARGEST" |
      cut -z -c3-)
  fi
  # Git only warns of a folder that it cannot read.
  if ! git add -A -- . "${left_out[@]}" 2>/tmp/errors || grep -q 'Permission denied' /tmp/errors; then
    chmod -R u+rX . 2>/dev/null || :
    git add -A --ignore-errors -- . "${left_out[@]}" 2>/tmp/errors ||
      { [[ $? == 1 ]] && warn "some files could not be saved: $(head -n 1 /tmp/errors)"; } ||
      { cat /tmp/errors >&2 && return 1; }
  fi
}

# Takes out of the index what the user brought in, and what setup made and the agent did not touch.
unstage_what_is_not_the_agents() {
  local tip=$1 all=$2
  [[ ! -s $seed/included ]] || unstage "$START" "$seed/included"
  if [[ ${SETUP_TREE-} ]] && git cat-file -e "$SETUP_TREE" 2>/dev/null; then
    changed_paths "$BASE" "$SETUP_TREE" |
      comm -z -23 - <(changed_paths "$SETUP_TREE" "$all") |
      comm -z -23 - <(changed_paths "$BASE" "$tip") >/tmp/setup-only
    [[ ! -s /tmp/setup-only ]] || unstage "$tip" /tmp/setup-only
  fi
}

commits_hold_included_files() {
  [[ -s $seed/included ]] &&
    [[ $(xargs -0 git --literal-pathspecs rev-list -1 --full-history "$1" "^$START" -- <"$seed/included") ]]
}

# Saves the files on top of $1. $2 is where the agent left the attempt's own branch.
save() {
  local tip=$1 branch_tip=$2 all tree commit parents other
  git ls-files >/dev/null 2>&1 || remove "$own/index"
  [[ -f $own/index ]] || git read-tree "$tip"
  if ! descends "$START" "$tip"; then
    warn "the agent's history does not build on the base, so its files were saved as one commit"
    tip=$START
  fi
  descends "$START" "$branch_tip" || branch_tip=$tip
  if commits_hold_included_files "$tip" || commits_hold_included_files "$branch_tip"; then
    warn "the agent committed a file from the include list, so its work was saved as one commit without it"
    tip=$START branch_tip=$START
  fi
  move_branch "$tip"
  open_nested_repositories
  report_submodules
  stage_everything
  all=$(git write-tree)
  unstage_what_is_not_the_agents "$tip" "$all"
  tree=$(git write-tree)

  if [[ $tree == "$(git rev-parse "$START^{tree}")" && ! ${went_back-} ]]; then
    # The agent may have committed its work somewhere, then gone back to look at the base.
    for other in "$branch_tip" $(other_tips "$tip"); do
      if ! descends "$other" "$tip" && descends "$START" "$other"; then
        git reset -q --hard "$other"
        went_back=1 save "$other" "$other"
        return
      fi
    done
  fi
  parents=(-p "$tip")
  if ! descends "$branch_tip" "$tip"; then
    warn "the agent left its branch; the commits that it made there are the second parent of the result"
    parents+=(-p "$branch_tip")
  fi
  # A merge that was resolved and not committed must stay a merge, or it would conflict again.
  if [[ ${merging-} ]] && ! descends "$merging" "$tip"; then
    parents+=(-p "$merging")
    ! git diff --cached --check "$tip" | grep -q 'conflict marker' || warn "the agent left a merge with conflict markers in it"
  fi
  commit=$tip
  if [[ ${#parents[@]} -gt 2 || $tree != "$(git rev-parse "$tip^{tree}")" ]]; then
    commit=$(git commit-tree "${parents[@]}" -F "$seed/message" "$tree")
    move_branch "$commit"
  fi
  git update-ref refs/coppice/kept "$all"
  { git stash list --format=%H 2>/dev/null; other_tips "$commit"; } | sort -u | sed -n 1,20p >"$out/aside"
  printf '%s\n^%s\n' "$commit" "$START" | cat - "$out/aside" |
    git pack-objects -q --revs --stdout --delta-base-offset >"$out/pack"
  echo "$all" >"$out/tree"
  echo "$commit" >"$out/commit"
}

# Records the files as they are before the agent starts.
mark() {
  local tree
  cp -p "$own/index" /tmp/index
  GIT_INDEX_FILE=/tmp/index git -c core.fsmonitor=false add -A --ignore-errors 2>/dev/null || :
  tree=$(GIT_INDEX_FILE=/tmp/index git write-tree)
  git update-ref refs/coppice/setup "$tree"
  echo "$tree" >"$out/tree"
}

# The agent may have left a pipe where git expects a file.
resolve() { timeout 20 git --git-dir="$1" rev-parse -q --verify "$2^{commit}" 2>/dev/null; }

case $1 in
create)
  seed_repository
  git -C /git -c checkout.workers=0 worktree add -q -B "$BRANCH" /workspace "$START"
  # Attributes can make a file look changed the moment that it is checked out.
  [[ ! $(git ls-files -- '*.gitattributes') ]] || mark
  ;;
mark)
  mark
  ;;
snapshot)
  seed_repository
  branch_tip=$(resolve /git "refs/heads/$BRANCH") || branch_tip=$START
  tip=$(resolve "$own" HEAD) || tip=$branch_tip
  merging=$(resolve "$own" MERGE_HEAD) || :
  relink
  save "$tip" "$branch_tip"
  ;;
salvage)
  # The repository is damaged, or its history was refused. Set it aside and save the files alone.
  damaged=$(mktemp -d /git/damaged.XXXXXX)
  find /git -mindepth 1 -maxdepth 1 ! -path "$damaged" -exec mv -t "$damaged" {} +
  relink
  warn "the agent's commits could not be used, so its files were saved as one commit"
  save "$START" "$START"
  ;;
restore)
  # Undoes what the check wrote. Ignored files stay, so that setup need not run again.
  relink
  move_branch "$KEPT_COMMIT"
  git ls-files >/dev/null 2>&1 || remove "$own/index"
  git add -A --ignore-errors 2>/dev/null || :
  git cat-file -e "$KEPT_TREE" 2>/dev/null || KEPT_TREE=$KEPT_COMMIT
  git read-tree --reset -u "$KEPT_TREE"
  git reset -q "$KEPT_COMMIT"
  [[ $KEPT_COMMIT == "$START" ]] || git reset -q --hard "$START"
  ;;
esac
