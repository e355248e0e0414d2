#!/bin/bash
# Keeps a rebase, cherry-pick, revert or am that has commits still to apply, so that a reply can go on with it.
# snapshot.sh sources it.
# shellcheck disable=SC2034,SC2153,SC2154 # its variables are shared with that script
unfinished=/git/unfinished

# Must come before `return_to_branch`, which ends them all. An earlier saved sequence stays, unless a later turn resumed it.
set_sequence_aside() {
  local state states=()
  for state in /git/{rebase-merge,rebase-apply,sequencer}; do
    [[ ! -d $state || -L $state ]] || states+=("$state")
  done
  [[ ${#states[@]} -gt 0 || -e /git/resumed ]] || return 0
  remove "$unfinished"
  [[ ${#states[@]} == 0 ]] || { mkdir "$unfinished" && mv -t "$unfinished" "${states[@]}"; }
}

resume_sequence() {
  local name
  [[ -d $unfinished ]] || return 0
  cp -r "$unfinished"/. /git
  : >/git/resumed
  # The work so far is on the attempt's branch now. Git would refuse to move that from where the rebase began.
  for name in /git/rebase-*/head-name; do
    [[ ! -f $name ]] || echo 'detached HEAD' >"$name"
  done
}

sequence_file() { [[ ! -f $unfinished/$1 ]] || cat -- "$unfinished/$1"; } 2>/dev/null

# The first line of a cherry-pick's list is the commit at which it stopped, while a rebase has taken that off its own.
unapplied_commits() {
  local name
  [[ -d $unfinished ]] || return 0
  {
    { sequence_file rebase-merge/git-rebase-todo && sequence_file sequencer/todo | sed 1d; } |
      sed -nE 's/^[a-z]+ (-[cC] )?([0-9a-f]{4,})( .*)?$/\2/p'
    sequence_file rebase-merge/autostash
    sequence_file rebase-apply/autostash
  } | while read -r name; do git rev-parse -q --verify "$name^{commit}" || :; done
}

patched_files() { sequence_file "rebase-apply/$1" | git apply --numstat -z 2>/dev/null | cut -z -f3- || :; }

# The patch at which git stopped counts too, if the tree $1 has no change to any of its files.
files_of_unapplied_patches() {
  local patch next before
  next=$(sequence_file rebase-apply/next) before=$(sequence_file rebase-apply/abort-safety)
  [[ $next =~ ^[0-9]+$ ]] || return 0
  for patch in "$unfinished"/rebase-apply/[0-9][0-9][0-9][0-9]; do
    [[ -f $patch ]] || continue
    patch=${patch##*/}
    ((10#$patch >= 10#$next)) || continue
    patched_files "$patch" >/tmp/patched
    if ((10#$patch > 10#$next)) || { [[ ! -s $out/conflicts ]] &&
      ! grep -qzFx -f <(tr '\0' '\n' </tmp/patched) <(changed_paths "${before:-$START}" "$1" 2>/dev/null); }; then
      cat /tmp/patched
    fi
  done
}

# Lists the files whose changes the tree $1 still lacks.
find_unapplied() {
  local commit
  [[ -d $unfinished ]] || return 0
  {
    unapplied_commits | while read -r commit; do changed_paths "$commit^" "$commit" 2>/dev/null || :; done
    files_of_unapplied_patches "$1"
  } | sort -zu >"$out/unapplied"
}

keep_sequence() {
  if [[ -s $out/unapplied ]]; then
    keep_off_branch "$unfinished" "the agent left a ${half_done-sequence of commits} unfinished, which a reply finds in progress"
  elif [[ -e $unfinished ]]; then
    remove "$unfinished"
  fi
}
