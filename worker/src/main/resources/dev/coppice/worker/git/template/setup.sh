#!/bin/bash
# Copies what setup made out of one attempt and into others, before any agent runs. /box is the attempt's own folder.
#   setup.sh mark | stage-inputs | apply-setup | keep-setup | reuse-setup
# SINCE is when setup started. A setup with inputs runs in $staged, which has only the files that $inputs lists.
# shellcheck source=repository.sh
. "${0%/*}/repository.sh"
# shellcheck source=submodules.sh
. "${0%/*}/submodules.sh"
kept=/run/coppice/kept inputs=/run/coppice/inputs staged=/box/inputs

# Copies the inputs to $staged. Its repository has the settings but no history, so that tools can install their hooks.
stage_inputs() {
  remove "$staged"
  mkdir -p "$staged"/{workspace,git/{hooks,objects,refs/heads}}
  cp -r "$template"/repository/{config,info} "$staged/git"
  echo 'ref: refs/heads/main' >"$staged/git/HEAD"
  # A sparse checkout may lack some of these files.
  cat "$inputs" "$template/included" |
    tar -c --ignore-failed-read --exclude=.git --null --verbatim-files-from -T - 2>/dev/null | tar -x -p -C "$staged/workspace"
}

# Setup may have written a file where the commit has one that it was not shown. $1 holds all that it wrote.
restore_other_tracked_files() {
  local file
  # No pipe from one git to the other, since both lock the index.
  git -c core.fsmonitor=false diff --no-ext-diff --no-renames --no-relative --name-only -z | sort -z |
    comm -z -23 - <(sort -z "$inputs") >/tmp/others
  git checkout-index -f -u -z --stdin </tmp/others
  while IFS= read -r -d '' file; do
    [[ ! -e $1/$file ]] || echo "$file"
  done </tmp/others >"$out/restored"
}

apply_setup() {
  remove "$staged/workspace/.git"
  if [[ -d /box/overlay ]]; then
    cp -a --reflink=auto --remove-destination "$staged/workspace/." /workspace
  else
    cp -al --remove-destination "$staged/workspace/." /box/workspace
  fi
  restore_other_tracked_files "$staged/workspace"
  copy_settings "$staged/git" /git
}

copy_what_is_new() {
  find "$@" \( -path workspace/.git -o -regex 'layers/[^/]*/work' \) -prune -o -newerct "@$SINCE" ! -type s -print0 |
    tar -c --xattrs --sparse --null --no-recursion -T - | tar -x --xattrs -p -C "$out/keeping/files"
}

# A copy only adds files, and holds nothing of git's but settings.
can_be_copied() {
  local changes
  changes=$(GIT_OPTIONAL_LOCKS=0 git -c core.fsmonitor=false diff --no-color --no-renames --name-status "$START")
  [[ $'\n'$changes != *$'\n'[DT]* ]] &&
    ! [[ $changes && -s $template/submodules && $(git submodule -q foreach --recursive git ls-files --deleted) ]] &&
    [[ ! $(find /git -newerct "@$SINCE" ! -type d ! -name config ! -name config.worktree ! -name index ! -path '/git/hooks/*' \
      ! -path '/git/info/*' ! -path '/git/lfs/*' -print -quit) ]]
}

# Leaves no $out/kept when a copy of files could not reproduce what setup did.
copy_out() {
  local part parts=() from=$staged
  if [[ ! -e $inputs ]]; then
    can_be_copied || return 0
    # Not by way of /box, which has only the upper layer of an overlay.
    from=
  fi
  mkdir -p "$out"/keeping/{files,git}
  cd "$from/"
  copy_what_is_new workspace
  copy_settings "$from/git" "$out/keeping/git"
  cd /box
  for part in home beside tmp var-tmp layers services; do
    [[ ! -e $part ]] || parts+=("$part")
  done
  copy_what_is_new "${parts[@]}"
  mv "$out/keeping" "$out/kept"
}

copy_in() {
  local part into
  for part in "$kept"/files/*; do
    [[ $part == */workspace ]] && into=/ || into=/box
    [[ ! -e $part ]] || cp -a --reflink=auto --remove-destination -t "$into" "$part"
  done
  [[ ! -e $inputs ]] || restore_other_tracked_files "$kept/files/workspace"
  copy_settings "$kept/git" /git
  echo "Reused what this command made for an earlier attempt."
}

case $1 in
mark)
  remove /git/after-setup
  mkdir /git/after-setup
  copy_settings /git /git/after-setup
  # The snapshot runs without setup's rules too, and must see the same files.
  reset_settings
  trap bring_back_setup_settings EXIT
  record_tree
  [[ ! -s $template/gitlinks ]] || each_submodule record_submodule
  [[ -s $template/gitlinks || $(<"$out/tree") != "$(git rev-parse "$START^{tree}")" ]] || : >"$out/unchanged"
  ;;
stage-inputs) stage_inputs ;;
apply-setup) apply_setup ;;
keep-setup) copy_out ;;
reuse-setup) copy_in ;;
esac
