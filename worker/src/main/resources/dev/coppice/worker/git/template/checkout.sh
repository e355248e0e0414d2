#!/bin/bash
# Makes a worktree at START. No agent has written to /git or /workspace.
#   checkout.sh create | move                                 for an attempt, on BRANCH
#   checkout.sh create-shared                                 for the lower layer of overlays
#   checkout.sh create-pooled | copy-pooled | update-pooled   for the pool, at low priority
# FROM is the commit whose files are in /workspace already. PROCESSES is how many write files; by default, one for each
# core.
# shellcheck source=repository.sh
. "${0%/*}/repository.sh"

start_repository() {
  local ref=/git/refs/heads/$BRANCH
  mkdir -p /git/objects/pack /git/refs/tags "${ref%/*}"
  copy_from_template "$template"/repository/* "$template/packed-refs"
  [[ ! -d $template/refs ]] || cp -r "$template/refs" /git/
  echo "$1" >/git/HEAD
}

check_out() { git -c checkout.workers="${PROCESSES-0}" read-tree --reset -u "$@"; }

# The index tells which files are there, so the objects of FROM are not needed. This attempt may not be given them.
move_files() {
  rm -rf /git/objects/?? /git/objects/pack/*
  git -c checkout.workers="${PROCESSES-0}" read-tree -m -u "$START" 2>/dev/null || check_out "$START"
}

# Each borrows what it is given of the user's own copy. A parent comes before the submodules inside it.
fill_submodules() {
  local number=0 parent path name commit format folder url
  # shellcheck source=submodules.sh
  . "${0%/*}/submodules.sh"
  while read_fields parent path name commit format; do
    number=$((number + 1))
    [[ -d $parent/$path ]] || continue
    folder=$(git -C "$parent" rev-parse --absolute-git-dir)/modules/$name
    mkdir -p "${folder%/*}"
    git init -q --template= --object-format="$format" --separate-git-dir "$folder" "$parent/$path"
    # Relative, since the worktree has another path in the user's sandbox.
    echo "gitdir: $(realpath --relative-to="$parent/$path" "$folder")" >"$parent/$path/.git"
    git config -f "$folder/config" core.worktree "$(realpath --relative-to="$folder" "$parent/$path")"
    cp -r "$template/modules/$number"/* "$folder/"
    cat "$template/module-config" >>"$folder/config"
    url=$(git -C "$parent" config -f .gitmodules "submodule.$name.url") || url=.
    [[ $url == .* ]] || git -C "$parent/$path" remote add origin -- "$url"
    git -C "$parent/$path" checkout -q --detach "$commit"
    git -C "$parent/$path" update-ref refs/coppice/start "$commit"
    # As in `finish`.
    [[ ! -e $template/global-attributes && ! $(git -C "$parent/$path" ls-files '*.gitattributes') ]] ||
      record_submodule "$parent/$path"
  done <"$template/submodules"
}

read_fields() {
  local field
  for field; do IFS= read -r -d '' "${field?}" || return; done
}

finish() {
  # Attributes can make a file look changed the moment that it is checked out.
  [[ ! -e $template/has-attributes ]] || record_tree
  # These are copies of the user's Git LFS objects, which the sandbox can still read through its mount.
  [[ ! -d /git/lfs ]] || rm -rf /git/lfs
}

finish_for_attempt() {
  echo "ref: refs/heads/$BRANCH" >/git/HEAD
  echo "$START" >"/git/refs/heads/$BRANCH"
  [[ ! -s $template/submodules ]] || fill_submodules
  finish
}

finish_for_pool() {
  echo "$START" >/git/HEAD
  # Git reads, on every status, each file that is as new as the index.
  sleep 1
  git update-index -q --refresh --force-write-index || :
  finish
}

if [[ $1 == *-pooled ]]; then
  { renice -n 19 $$ && ionice -c 3 -p $$ && echo 19 >/proc/self/autogroup; } >/dev/null 2>&1 || :
fi

case $1 in
create)
  start_repository "$START"
  check_out "$START"
  finish_for_attempt
  ;;
move)
  if [[ $FROM != "$START" ]]; then
    echo "$START" >"/git/refs/heads/$BRANCH"
    move_files
  fi
  finish_for_attempt
  ;;
create-shared)
  start_repository "$START"
  check_out "$START"
  finish
  ;;
create-pooled)
  start_repository "$START"
  git read-tree --reset -u "$START"
  finish_for_pool
  ;;
update-pooled)
  echo "$START" >/git/HEAD
  move_files
  finish_for_pool
  ;;
copy-pooled)
  cp -a --reflink=auto /run/coppice/original/. .
  start_repository "$START"
  # The copy has no index. Git builds one by comparing each file's content.
  git read-tree "$START"
  git update-index -q --refresh || :
  check_out "$START"
  finish_for_pool
  ;;
esac
