#!/bin/bash
# What the scripts beside this one share. They run in a sandbox with no network, home or secret, and leave their
# results as files in $out. The repository is both at /git and at /workspace/.git.
set -euo pipefail
template=/run/coppice/kit/git out=/run/coppice/out action=$1
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_NO_LAZY_FETCH=1 LC_ALL=C
cd /workspace

warn() { echo "$1" >>"$out/warnings"; }
# For work that can never go on the branch. The worktree then stays until the attempt is discarded.
report_stranded() { warn "$1" && : >"$out/stranded"; }
remove() { rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX -- "$@" 2>/dev/null || :; rm -rf -- "$@"; }; }
changed_paths() { git diff-tree -r -z --no-renames --name-only "$1" "$2" | sort -z; }
gitlinks() { git ls-files -z --stage | sed -zn 's/^160000 [^\t]*\t//p'; }
move_branch() { git update-ref --no-deref "refs/heads/$BRANCH" "$1"; }

# What setup may change for the commands after it, such as the hooks that husky installs.
settings=(config config.worktree hooks info/exclude info/attributes)

untrusted_settings=(/git/{config,config.worktree,commondir,hooks,info})

copy_from_template() {
  cp -r "$@" /git/
  [[ ! -f $template/sparse-checkout ]] || cp "$template/sparse-checkout" /git/info/
}

reset_settings() {
  remove "${untrusted_settings[@]}"
  copy_from_template "$template"/repository/{config,hooks,info}
}

# copy_settings FROM TO
copy_settings() (
  cd "$1" || return
  for part in "${settings[@]}"; do
    [[ ! -e $part ]] || cp -a --parents --remove-destination -t "$2" "$part"
  done
)

# The last thing that a script does, since git here must not run under them.
bring_back_setup_settings() { [[ ! -d /git/after-setup ]] || copy_settings /git/after-setup /git 2>/dev/null || :; }

# Writes the private repository's settings afresh, keeping only objects, refs and their logs.
reset_repository() {
  local part head='' stale=(/git/{HEAD,shallow,objects/info,packed-refs.lock})
  for part in objects refs logs; do
    [[ -d /git/$part && ! -L /git/$part ]] || stale=("/git/$part" "${stale[@]}")
  done
  [[ -f /git/packed-refs ]] || stale+=(/git/packed-refs)
  [[ ! -f /git/HEAD || ! -r /git/HEAD ]] || read -r -n 4096 head </git/HEAD || :
  [[ $head =~ ^(ref:\ refs/.+|[0-9a-f]{40}|[0-9a-f]{64})$ ]] || head="ref: refs/heads/$BRANCH"
  remove "${untrusted_settings[@]}" "${stale[@]}"
  copy_from_template "$template"/repository/*
  echo "$head" >/git/HEAD
  [[ -d /git/objects/pack && -d /git/refs/heads ]] || mkdir -p /git/objects/pack /git/refs/heads
  [[ -f /git/packed-refs ]] || cp "$template/packed-refs" /git/
  shopt -s globstar
  stale=(/git/refs/**/*.lock)
  shopt -u globstar
  [[ ! -e ${stale[0]} && ! -L ${stale[0]} ]] || remove "${stale[@]}"
  [[ $action != restore ]] || update_given_refs 2>/dev/null || :
}

# The agent may have left a pipe where git expects a file.
git_on_refs() { timeout 20 git --git-dir=/git "$@"; }

# Brings the refs that earlier turns were given up to date. One that the agent has moved stays where it is.
update_given_refs() {
  local id ref
  local -A moved=()
  [[ -e $template/earlier-refs ]] || return 0
  GIT_REF_PARANOIA=1 git_on_refs for-each-ref --format='%(objectname) %(refname)' >/tmp/refs || return
  while read -r id ref; do moved[$ref]=1; done < <(grep -vFx -f "$template/earlier-refs" /tmp/refs)
  grep -Fx -f "$template/earlier-refs" /tmp/refs | grep -vFx -f "$template/packed-refs" | sed 's/^[^ ]*/delete/' |
    git_on_refs update-ref --no-deref --stdin
  grep -vFx -f /tmp/refs "$template/packed-refs" | while read -r id ref; do
    [[ ${moved[$ref]-} ]] || echo "update $ref $id"
  done | git_on_refs update-ref --no-deref --stdin
}

# Puts HEAD on the attempt's branch, and ends any half-done rebase or merge.
return_to_branch() {
  local stale=(/git/{*HEAD,MERGE_*,AUTO_MERGE,SQUASH_MSG,BISECT_*,*.lock,rebase-*,sequencer,resumed,next,logs/HEAD})
  [[ -f /git/index && ! -L /git/index ]] || stale+=(/git/index)
  remove "${stale[@]}"
  echo "ref: refs/heads/$BRANCH" >/git/HEAD
}

# One pass over the index finds its submodules, and the marks that hide edits from git.
read_index() {
  git ls-files -z -v --stage 2>/dev/null | sed -zE '/^H 1[02]/d' >/tmp/unusual
}

unhide_edits() {
  local entry assumed=() skipped=()
  while IFS= read -r -d '' entry; do
    [[ $entry != [a-z]* ]] || assumed+=("${entry#*$'\t'}")
    [[ $entry != [sS]* || ! -e ${entry#*$'\t'} ]] || skipped+=("${entry#*$'\t'}")
  done </tmp/unusual
  [[ ${#assumed[@]} == 0 ]] || printf '%s\0' "${assumed[@]}" | git update-index --no-assume-unchanged -z --stdin
  [[ ${#skipped[@]} == 0 ]] || printf '%s\0' "${skipped[@]}" | git update-index --no-skip-worktree -z --stdin
}

# Keeps the tree $1 from gc. A ref would do so too, but the project's own tools would see it.
keep_tree() {
  local pack
  pack=$(printf '%s\n' "$1" "^$START^{tree}" | git pack-objects -q --revs --local --non-empty --window=0 .git/objects/pack/pack)
  [[ ! $pack ]] || { : >"/git/objects/pack/pack-$pack.keep" && git prune-packed -q; }
}

# Records the files as they are before the agent starts.
record_tree() {
  local tree
  cp -p /git/index /tmp/index
  GIT_INDEX_FILE=/tmp/index git -c core.fsmonitor=false add -A --sparse --ignore-errors 2>/dev/null || :
  tree=$(GIT_INDEX_FILE=/tmp/index git write-tree)
  keep_tree "$tree"
  echo "$tree" >"$out/tree"
}
