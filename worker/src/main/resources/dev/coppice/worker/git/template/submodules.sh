#!/bin/bash
# Tells the agent's work inside submodules from what they came with, and keeps it. The other scripts source it.
# shellcheck disable=SC2034,SC2154 # its variables are shared with those scripts
# shellcheck disable=SC2030,SC2031 # what reads GIT_DIR is called from the subshells that set it
bundles=/git/bundles modules=/workspace/.git/modules

# The commit of each submodule at START, by path.
declare -A pinned
while IFS=' ' read -r -d '' entry; do pinned[${entry#* }]=${entry%% *}; done <"$template/gitlinks"

# in_submodule PATH COMMAND... runs it in that submodule, whatever its settings say of its place.
in_submodule() (
  cd -- "./$1" && shift && export GIT_DIR=.git GIT_WORK_TREE=. || return
  # The agent may have left a pipe where git expects a file.
  GIT_DIR=$(timeout 20 git rev-parse --absolute-git-dir) || return
  timeout 20 git rev-parse -q --verify HEAD >/dev/null || [[ $? == 1 ]] || return
  "$@"
) 2>/dev/null </dev/null

# Calls $1 with the path of each submodule that has files, at any depth.
each_submodule() {
  local path
  while IFS= read -r -d '' path; do
    path=${2-}$path
    [[ -d $path && ! -L $path && $(ls -A -- "$path" 2>&1) ]] || continue
    "$1" "$path"
    each_submodule "$1" "$path/"
  done < <(in_submodule "${2-}" gitlinks)
}

logs() { grep -rhsE "$1" "$GIT_DIR/logs" "$GIT_DIR"/worktrees/*/logs; }

# The refs of each remote that is no folder, since a folder would end with the sandbox.
outside_remotes() {
  git config --get-regexp '^remote\..*\.url$' | sed -nE '/ file:/d; s,^remote\.([^ ]*)\.url [^/]+:.*,refs/remotes/\1,p'
}

# Runs a command that takes revisions, leaving out what the user or a remote has.
without_known() {
  local remotes
  mapfile -t remotes < <(outside_remotes)
  "$@" --not '--glob=refs/coppice/*' "${remotes[@]/#/--glob=}"
}

# Whether the commit $1 builds on one that was made here, as against fetched. Without logs, any may have been.
has_own_commits() {
  local made
  [[ -s $GIT_DIR/logs/HEAD ]] || return 0
  made=$(logs $'\t(commit|cherry-pick|revert|am|.*\\((pick|reword|edit|squash|fixup|continue)\\)|.*Merge made)' | cut -d' ' -f2)
  [[ $made ]] && grep -qFx -f <(echo "$made") <(without_known git rev-list "$1")
}

# Whether the last fetch took the commit $1 from outside. A submodule with a relative URL has no remote here.
was_fetched() {
  local tips missing
  [[ -f $GIT_DIR/FETCH_HEAD ]] || return 1
  tips=$(sed -nE '/[\t ]file:/d; s,^([0-9a-f]+)\t[^\t]*\t(.* of )?[^/ ]+:.*,^\1,p' "$GIT_DIR/FETCH_HEAD")
  [[ $tips ]] && missing=$(git rev-list -1 "$1" --stdin <<<"$tips") && [[ ! $missing ]]
}

# Whether the commit $1 exists outside this sandbox: in what was given of the user's own copy, or on a remote.
is_published() {
  local objects remotes
  { read -r objects <"$GIT_DIR/objects/info/alternates" && [[ $objects == /run/coppice/* ]] &&
    GIT_OBJECT_DIRECTORY=$objects git cat-file -e "$1"; } && return
  was_fetched "$1" && return
  mapfile -t remotes < <(outside_remotes)
  [[ ${#remotes[@]} -gt 0 ]] && {
    [[ $(git for-each-ref --count=1 --contains "$1" "${remotes[@]}") ]] ||
      { [[ $(git for-each-ref --count=1 --contains "$1" refs/tags) ]] && ! has_own_commits "$1"; }
  }
}

is_declared() { git config -f .gitmodules --fixed-value --get-regexp '\.path$' "$1" >/dev/null 2>&1; }

# The branch may name only commits that others can get. Sets left_out, and nested if a repository is no submodule.
stage_submodule_commits() {
  local entry path head origin
  while IFS= read -r -d '' entry; do
    path=${entry#*$'\t'}
    [[ $entry == ?\ 160000* && -d $path && ! -L $path ]] || continue
    head=$(in_submodule "$path" git rev-parse HEAD) || head=
    origin=${pinned[$path]-}
    if [[ ! $origin && -e $path/.git ]]; then
      # It is new, or has moved.
      origin=$(in_submodule "$path" git rev-parse -q --verify refs/coppice/start) || origin=
      if ! is_declared "$path" || ! { [[ $origin ]] || in_submodule "$path" is_published "$head"; }; then
        git update-index --force-remove -- "$path"
        nested=1
        continue
      fi
    fi
    left_out+=(":(exclude,literal)$path")
    if [[ $head && $head != "$origin" ]] && ! in_submodule "$path" is_published "$head"; then
      report_stranded "the submodule $path has commits of its own, which are not on the branch"
      head=$origin
    fi
    [[ ! $head || $entry == *" $head "* ]] || git update-index --cacheinfo "160000,$head,$path"
  done </tmp/unusual
}

# From here on, git uses a copy of the index without the marks that hide edits.
use_plain_index() {
  export GIT_INDEX_FILE=/tmp/submodule-index
  rm -f "$GIT_INDEX_FILE"
  [[ ! -f $GIT_DIR/index ]] || cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"
  read_index && unhide_edits
}

is_dirty() { [[ $(timeout 60 git status --porcelain -unormal --ignore-submodules=dirty 2>&1) ]]; }

files_as_tree() {
  git add -A --ignore-errors
  git write-tree
}

record_files() {
  use_plain_index
  ! is_dirty || files_as_tree >"$GIT_DIR/coppice-setup"
}

# Notes what the checkout or setup left in a submodule, so that it does not pass for the agent's work.
record_submodule() { in_submodule "$1" record_files || :; }

record_files_if_untouched() { rm "$GIT_DIR/coppice-untouched" && record_files; }

# The same for what a check left, where the turn before it had no work to confuse it with.
record_untouched_submodule() { in_submodule "$1" record_files_if_untouched || :; }

# Each line is a commit, and the name that it gets in the bundle. Any of these sources may be missing.
commit_tips() {
  local file number=0
  set +e
  git rev-parse -q --verify HEAD | sed 's/$/ head/'
  git for-each-ref --format='%(objectname) branches/%(refname:lstrip=2)' refs/heads
  git reflog --format='%H %gd' refs/stash -- | sed 's,@{,/,; s,},,'
  # A submodule starts on no branch, so any checkout leaves its commits behind.
  {
    logs $'\tcheckout: moving from [0-9a-f]{40,} ' | cut -d' ' -f1
    git worktree list --porcelain | sed -n '3,$s/^HEAD //p'
    for file in "$GIT_DIR"/rebase-*/orig-head; do [[ ! -f $file ]] || cat "$file"; done
  } | sort -u | while read -r file; do echo "$file left/$((number++))"; done
}

# Bundles what only this repository has, as the submodule $1, with the commit $2 of its files if there is one.
# A bundle is plain data, while git on the host must not read settings that the agent wrote.
bundle() {
  local commit label refs=() file=$bundles/$1.bundle
  git for-each-ref --format='delete %(refname)' refs/agent | git update-ref --stdin
  while read -r commit label; do
    # Skip a fetched commit that the agent only checked out.
    [[ $label != left/* ]] || has_own_commits "$commit" || continue
    ! is_published "$commit" || continue
    git update-ref "refs/agent/$label" "$commit" && refs+=("refs/agent/$label")
  done < <(commit_tips; [[ ! ${2-} ]] || echo "$2 uncommitted")
  [[ ${#refs[@]} -gt 0 ]] || return 0
  grep -qsF "the submodule $1 has" "$out/warnings" ||
    report_stranded "the submodule $1 has work of its own, which is not on the branch"
  mkdir -p "${file%/*}"
  without_known git bundle create -q "$file" "${refs[@]}"
}

report_submodule_changes() { report_stranded "the submodule $1 has changes of its own, which are not on the branch"; }

keep_files_and_commits() {
  local tree='' commit='' parent path inner
  echo "$GIT_DIR" >>/tmp/submodules-seen
  use_plain_index
  remove "$GIT_DIR/coppice-untouched"
  if ! is_dirty; then
    : >"$GIT_DIR/coppice-untouched"
  else
    mapfile -d '' inner < <(git ls-files -z --others --exclude-standard | grep -z '/$')
    [[ ${LARGEST-} ]] || tree=$(files_as_tree)
    if [[ $tree && -f $GIT_DIR/coppice-setup && $tree == "$(<"$GIT_DIR/coppice-setup")" ]]; then
      : >"$GIT_DIR/coppice-untouched"
    else
      report_submodule_changes "$1"
      for path in "${inner[@]}"; do report_stranded "$1/$path is a repository of its own, whose files are in no bundle"; done
      parent=$(git rev-parse -q --verify HEAD)
      commit=$(git commit-tree ${parent:+-p "$parent"} -m 'Uncommitted work' "$tree")
    fi
  fi
  bundle "$1" "$commit" || :
}

keep_submodule() { in_submodule "$1" keep_files_and_commits "$1" || report_submodule_changes "$1"; }

# The agent took it out of the worktree, so only its name is known.
keep_removed_submodule() (
  local module=${1#"$modules/"}
  export GIT_DIR=$1 GIT_WORK_TREE=/tmp
  timeout 20 git for-each-ref >/dev/null && bundle "${module//\/modules\//\/}"
) 2>/dev/null </dev/null

keep_work_in_submodules() {
  local objects
  [[ ${#left_out[@]} -gt 0 || -d $modules ]] || return 0
  [[ -d $bundles && ! -L $bundles ]] || remove "$bundles"
  : >/tmp/submodules-seen
  each_submodule keep_submodule
  while IFS= read -r -d '' objects; do
    grep -qFx -- "${objects%/*}" /tmp/submodules-seen || keep_removed_submodule "${objects%/*}" || :
  done < <(find "$modules" -type d -name objects -execdir test -f HEAD ';' -prune -print0 2>/dev/null)
}
