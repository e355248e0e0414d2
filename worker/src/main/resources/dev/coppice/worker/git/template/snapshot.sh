#!/bin/bash
# Turns whatever an agent left in /git and /workspace into a pack, and readies the tree for another turn.
#   snapshot.sh snapshot | salvage | restore
# Variables: START, BRANCH, BASE; SETUP_TREE, KEPT_TREE, KEPT_COMMIT and LARGEST where they apply. SINCE is when the
# agent started. BOX is the host's path of /box, the attempt's folder. WORKTREE is where the agent saw /workspace.
# shellcheck disable=SC2031,SC2153 # it takes the variables of subshells, and of the environment, for mistakes
# shellcheck source=repository.sh
. "${0%/*}/repository.sh"
# shellcheck source=submodules.sh
. "${0%/*}/submodules.sh"
# shellcheck source=conflicts.sh
. "${0%/*}/conflicts.sh"
# shellcheck source=unfinished.sh
. "${0%/*}/unfinished.sh"
# shellcheck source=off-branch.sh
. "${0%/*}/off-branch.sh"
# shellcheck source=withhold.sh
. "${0%/*}/withhold.sh"

is_ancestor() { git merge-base --is-ancestor "$1" "$2" 2>/dev/null; }
unstage() { git --literal-pathspecs reset -q "$1" --pathspec-from-file="$2" --pathspec-file-nul; }

# Git would record a repository inside the tree as a bare pointer, and its files would be lost.
open_nested_repositories() {
  local path moved again=1
  while [[ $again ]]; do
    again=
    while IFS= read -r -d '' path; do
      if [[ -f $path.git ]] && grep -qs '^gitdir: .*git/worktrees/[^/]*$' -- "$path.git"; then
        printf '/%s\n' "$path" | sed 's/[][\\*? ]/\\&/g' >>/git/info/exclude
        continue
      fi
      moved=$(mktemp -d /git/nested.XXXXXX)/git
      mv -T -- "$path.git" "$moved"
      warn "$path was a repository of its own; its files are on the branch, its history is not"
      [[ ! $(timeout 20 git --git-dir="$moved" rev-list -1 --branches --not --remotes 2>/dev/null) ]] ||
        report_stranded "the history of $path is kept in $BOX$moved"
      again=1
    done < <(git ls-files -z --others --exclude-standard | grep -z '/$')
  done
}

first_few() { sed '6s/.*/and more/; 7,$d' | sed -z 's/\n$//; s/\n/, /g'; }

stashes() { [[ ! -e /git/logs/refs/stash ]] || git stash list --format=%H 2>/dev/null || :; }

# Commits that the agent made on no branch, and then left with a checkout.
abandoned_commits() {
  sed -nE 's/^([0-9a-f]+) .*\tcheckout: moving from \1 .*/\1/p' "$1" | grep -Fx -f <(grep $'\tcommit' "$1" | cut -d' ' -f2) || :
}

# Branches, and commits on no branch, that neither $1 nor what was given reaches. The newest comes first.
other_tips() {
  local tip
  {
    git for-each-ref --sort=-committerdate --format='%(objectname)' --no-merged="$1" refs/heads
    [[ ! -d /git/worktrees ]] || git worktree list --porcelain | sed -n 's/^HEAD //p'
    [[ ! ${detached-} ]] || echo "$detached"
  } >/tmp/tips 2>/dev/null
  while read -r tip; do
    [[ $tip == "$1" || ! $(not_given | git rev-list --ignore-missing -1 "$tip" "^$1" --stdin 2>/dev/null) ]] || echo "$tip"
  done </tmp/tips
}

add_all() { git add -A --sparse "$@" -- . "${left_out[@]}" 2>/tmp/errors; }

warn_of_failed_filter() {
  ! grep -q 'external filter.* failed' /tmp/errors || warn "git-lfs failed, so some large files were saved whole, not as pointers"
}

# Most trees need only this. It runs on a second index, while the first is searched for what needs more care.
begin_plain_add() {
  adding=
  [[ ! ${LARGEST-} && ! -s $template/gitlinks && ! -f $template/sparse-checkout && -f /git/index ]] || return 0
  [[ ! -e /git/next ]] && ln /git/index /git/next || return 0
  GIT_INDEX_FILE=/git/next git add -A --sparse -- . 2>/tmp/errors &
  adding=$!
}

finish_plain_add() {
  [[ $adding ]] || return 1
  [[ ! -s /tmp/unusual ]] || kill "$adding" 2>/dev/null
  wait "$adding" && [[ ! -s /tmp/unusual ]] && { [[ /git/next -ef /git/index ]] || mv -f /git/next /git/index; }
}

stage_everything() {
  local path nested='' added=''
  left_out=()
  ! finish_plain_add || added=1
  unhide_edits
  stage_submodule_commits
  if [[ ! $nested && ! ${LARGEST-} ]]; then
    # One walk of the tree is enough, unless git finds something to remark on.
    { [[ $added ]] || add_all; } && [[ ! -s /tmp/errors ]] && return
    warn_of_failed_filter
    read_index
    left_out=()
    stage_submodule_commits
  fi
  open_nested_repositories
  if [[ ${LARGEST-} ]]; then
    # shellcheck disable=SC2016 # the inner sh expands these
    while IFS= read -r -d '' path; do
      left_out+=(":(exclude,literal)$path")
      report_stranded "$path is too large, and was left off the branch"
    done < <(git ls-files -z --others --modified --exclude-standard |
      xargs -0 -r sh -c 'for f; do find "./$f" -maxdepth 0 -type f -size "+$0c" -printf "%p\0"; done' "$LARGEST" |
      cut -z -c3-)
  fi
  # Git only warns of a folder that it cannot read.
  if ! add_all || grep -q 'Permission denied' /tmp/errors; then
    # Only where needed, since an overlay copies each file whose mode is set.
    find . -path ./.git -prune -o -type d ! -perm -u+rx -exec chmod u+rx {} ';' -o -type f ! -perm -u+r -exec chmod u+r {} + 2>/dev/null || :
    add_all --ignore-errors ||
      { [[ $? == 1 ]] && report_stranded "some files could not be saved: $(head -n 1 /tmp/errors)"; } ||
      { cat /tmp/errors >&2 && return 1; }
  fi
  warn_of_failed_filter
}

# Takes out of the index what the user brought in, and what setup made and the agent did not touch.
unstage_what_is_not_the_agents() {
  local tip=$1 all=$2
  [[ ! -s $template/included ]] || unstage "$START" "$template/included"
  if [[ ${SETUP_TREE-} ]] && git cat-file -e "$SETUP_TREE" 2>/dev/null; then
    changed_paths "$BASE" "$SETUP_TREE" |
      comm -z -23 - <(changed_paths "$SETUP_TREE" "$all") |
      comm -z -23 - <(changed_paths "$BASE" "$tip") >/tmp/setup-only
    [[ ! -s /tmp/setup-only ]] || unstage "$tip" /tmp/setup-only
  fi
}

commits_hold_included_files() {
  [[ -s $template/included ]] &&
    [[ $(xargs -0 git --literal-pathspecs rev-list -1 --full-history "$1" "^$START" -- <"$template/included") ]]
}

not_given() { echo "^$START" && { [[ ! -f $template/other-commits ]] || sed 's/^/^/' "$template/other-commits"; }; }

# The newest of the given commits that $1 builds on and START lacks.
given_ancestors() {
  local commit found=()
  [[ -s $template/other-commits ]] || return 0
  for commit in $(not_given | git rev-list --ignore-missing --boundary "$1" --stdin | sed -n 's/^-//p'); do
    is_ancestor "$commit" "$START" || found+=("$commit")
  done
  [[ $(not_given | git rev-list --ignore-missing -1 "$1" --stdin) ]] || is_ancestor "$1" "$START" || found=("$1")
  [[ ${#found[@]} == 0 ]] || git merge-base --independent "${found[@]}"
}

# Saves the files on top of $1. $2 is where the agent left the attempt's own branch.
save() {
  local tip=$1 branch_tip=$2 left_at=$2 all tree trees commit parents other aside
  begin_plain_add
  if [[ ! -f /git/index ]] || ! read_index; then
    rebuild_index "$tip"
    read_index
  fi
  { [[ ! -s /tmp/unusual ]] || sed -zn 's/^[Mm] //p' /tmp/unusual; } >/tmp/unmerged
  if [[ $tip != "$START" ]] && ! is_ancestor "$START" "$tip"; then
    warn "the agent's history does not build on the base, so its files were saved as one commit"
    tip=$START
  fi
  [[ $branch_tip == "$tip" ]] || is_ancestor "$START" "$branch_tip" || branch_tip=$tip
  if commits_hold_included_files "$tip" || commits_hold_included_files "$branch_tip"; then
    warn "the agent committed a file from the include list, so its work was saved as one commit without it"
    tip=$START branch_tip=$START
  fi
  [[ $tip == "$left_at" && ${on_branch-} ]] || move_branch "$tip"
  stage_everything
  all=$(git write-tree) tree=$all
  if [[ -s $template/included || ${SETUP_TREE-} ]]; then
    unstage_what_is_not_the_agents "$tip" "$all"
    [[ ! -s $template/included && ! -s /tmp/setup-only ]] || tree=$(git write-tree)
  fi
  trees=$(git rev-parse "$START^{tree}" "$tip^{tree}")
  find_conflicts "$tree" "$1" >"$out/conflicts"
  [[ ! -s $out/conflicts ]] || sort -zu -o "$out/conflicts" "$out/conflicts"
  find_unapplied "$tree"

  if [[ $tree == "${trees%$'\n'*}" && ! ${went_back-} && ! -s $out/conflicts && ! -s $out/unapplied ]]; then
    # The agent may have committed its work somewhere, then gone back to look at the base.
    for other in "$branch_tip" $(other_tips "$tip"); do
      if [[ $other != "$tip" ]] && ! is_ancestor "$other" "$tip" && is_ancestor "$START" "$other"; then
        git reset -q --hard "$other"
        went_back=1 save "$other" "$other"
        return
      fi
    done
  fi
  parents=(-p "$tip")
  if [[ $branch_tip != "$tip" ]] && ! is_ancestor "$branch_tip" "$tip"; then
    warn "the agent left its branch; the commits that it made there are the second parent of the result"
    parents+=(-p "$branch_tip")
  fi
  # A merge that was resolved and not committed must stay a merge, or it would conflict again.
  if [[ ${merging-} ]] && ! is_ancestor "$merging" "$tip"; then
    parents+=(-p "$merging")
  fi
  # Without these parents, what the agent took from the user's newer commits would pass for its own work.
  if [[ $tip != "$1" ]]; then
    for other in $(given_ancestors "$1"); do parents+=(-p "$other"); done
  fi
  if [[ ${merging-}${half_done-} && -s $out/conflicts && -s /tmp/with-markers ]]; then
    warn "the agent left a ${half_done-merge} with conflict markers in it"
  fi
  commit=$tip
  if [[ ${#parents[@]} -gt 2 || $tree != "${trees#*$'\n'}" ]] || ! lists_these_conflicts "$tip"; then
    { cat "$template/message" && sed -zE 's/\\/&&/g; s/\n/\\n/g; s/.*/Unresolved-conflict: &\n/; 1s/^/\n/' "$out/conflicts"; } |
      tr -d '\0' >/tmp/message
    commit=$(git commit-tree "${parents[@]}" -F /tmp/message "$tree")
    move_branch "$commit"
  fi
  [[ $all == "$tree" ]] || keep_tree "$all"
  { stashes && other_tips "$commit"; } >/tmp/aside || :
  mapfile -t aside </tmp/aside
  [[ ${#aside[@]} -le 20 ]] || report_stranded "the agent left more than 20 stashes and branches; the rest are only in $BOX/git"
  keep_work_in_submodules
  keep_sequence
  keep_work_outside_git "$tree" "$commit"
  echo "$all" >"$out/tree"
  write_result "$commit" "${aside[@]:0:20}"
}

# $1 is the result, and the rest are kept aside.
write_result() {
  printf '%s\n' "${@:2}" >"$out/aside"
  printf '%s\n' "$@" "^$START" >/tmp/revisions
  git pack-objects -q --revs --stdout --delta-base-offset </tmp/revisions >"$out/pack"
  echo "$1" >"$out/commit"
}

# Files that a sparse checkout leaves out must not pass for deleted.
rebuild_index() {
  remove /git/index
  git read-tree "$1"
  [[ ! -f $template/sparse-checkout ]] || git sparse-checkout reapply 2>/dev/null
}

# Sets the variable $1 to the commit that $2 names, if it names one.
resolve() { git_on_refs rev-parse -q --verify "$2^{commit}" >/tmp/resolved 2>/dev/null && read -r "${1?}" </tmp/resolved; }

case $1 in
snapshot)
  if [[ -d $refused ]]; then
    reset_settings
    withhold
    bring_back_setup_settings
    exit
  fi
  begin_search_for_clones
  reset_repository
  if resolve branch_tip "refs/heads/$BRANCH"; then
    [[ $(</git/HEAD) != "ref: refs/heads/$BRANCH" ]] || on_branch=1
  else
    branch_tip=$START
  fi 2>/dev/null
  tip=$branch_tip
  [[ ${on_branch-} ]] || resolve tip HEAD || :
  [[ ! -e /git/MERGE_HEAD ]] || resolve merging MERGE_HEAD || :
  [[ ! -e /git/rebase-merge && ! -e /git/rebase-apply ]] || half_done=rebase
  [[ ! -e /git/rebase-apply/applying ]] || half_done='series of patches'
  [[ ! -e /git/CHERRY_PICK_HEAD ]] || half_done=cherry-pick
  [[ ! -e /git/REVERT_HEAD ]] || half_done=revert
  [[ ! -f /git/logs/HEAD ]] || ! grep -qs $'\tcheckout: ' /git/logs/HEAD || detached=$(abandoned_commits /git/logs/HEAD)
  set_sequence_aside
  return_to_branch
  save "$tip" "$branch_tip"
  ;;
salvage)
  # The repository is damaged, or its history was refused. Set it aside and save the files alone.
  begin_search_for_clones
  damaged=$(mktemp -d /git/damaged.XXXXXX)
  find /git -mindepth 1 -maxdepth 1 ! -path "$damaged" ! -path "$bundles" ! -path /git/withheld ! -path /git/after-setup \
    -exec mv -t "$damaged" {} +
  reset_repository
  return_to_branch
  warn "the agent's commits could not be used, so its files were saved as one commit"
  report_stranded "the agent's own repository is kept in $BOX$damaged"
  save "$START" "$START"
  ;;
restore)
  # Undoes what the check wrote. Ignored files stay, so that setup need not run again.
  reset_repository
  return_to_branch
  move_branch "$KEPT_COMMIT"
  read_index || rebuild_index "$KEPT_COMMIT"
  git add -A --sparse --ignore-errors 2>/dev/null || :
  git cat-file -e "$KEPT_TREE" 2>/dev/null || KEPT_TREE=$KEPT_COMMIT
  git read-tree --reset -u "$KEPT_TREE"
  git reset -q "$KEPT_COMMIT"
  [[ $KEPT_COMMIT == "$START" ]] || git reset -q --hard "$START"
  reopen_conflicts
  resume_sequence
  [[ ! -s $template/gitlinks ]] || each_submodule record_untouched_submodule
  ;;
esac
bring_back_setup_settings
