#!/bin/bash
# Finds the conflicts that an agent left, and carries them to the next turn. snapshot.sh sources it.
# shellcheck disable=SC2034,SC2153,SC2154 # its variables are shared with that script

count_markers() { git cat-file blob "$1" 2>/dev/null | grep -acE $'^(<{7,}|>{7,})( |\r?$)' || :; }

# Whether the blob $1 has more markers than merging the blobs $3 and $4, from $2, brings along. Any may be missing.
has_new_markers() {
  local now base ours theirs
  now=$(count_markers "$1") base=$(count_markers "$2") ours=$(count_markers "$3") theirs=$(count_markers "${4-}")
  ((now > ours && now > theirs && now > ours + theirs - base))
}

# Git remembers the sides of a conflict that was staged, until the next checkout.
was_staged_with_markers() {
  local id stage sides=('' '' '' '')
  while read -r _ id stage _; do sides[stage]=$id; done < <(git --literal-pathspecs ls-files --resolve-undo -- "$2")
  [[ ${sides[2]}${sides[3]} ]] && has_new_markers "$1:$2" "${sides[@]:1}"
}

was_merged_with_markers() {
  local merge ours theirs
  while read -r merge ours theirs _; do
    git cat-file -e "$ours:$2" && git cat-file -e "$theirs:$2" && has_new_markers "$1:$2" "$BASE:$2" "$BASE:$2" &&
      has_new_markers "$merge:$2" "$(git merge-base "$ours" "$theirs"):$2" "$ours:$2" "$theirs:$2" && return
  done < <(git rev-list --merges --first-parent --parents "$3" "^$START") 2>/dev/null
  return 1
}

# A side that git put between markers stood at that place in another version of the file. One in an example did not.
quotes_another_version() {
  local text versions line before=$'\1' side='' state=outside
  versions=$({ echo "$START" && git --literal-pathspecs rev-list -100 --full-history --all --reflog "^$START" -- "$2"; } |
    while read -r line; do
      printf '\n\1\n' && { git cat-file blob "$line:$2" || :; } | tr -d '\0\r' | sed -E '/^<{7}/,/^>{7}/c\<'
    done 2>/dev/null)$'\n'
  text=$(git cat-file blob "$1:$2" | tr -d '\0\r')
  while IFS= read -r line; do
    case $state:$line in
    *:'<<<<<<<'*) state=inside side='' ;;
    outside:*) before=$line ;;
    *:'|||||||'* | *:=======* | *:'>>>>>>>'*)
      [[ $side != *[![:space:]]* || $versions != *$'\n'"$before"$'\n'"$side"* ]] || return 0
      [[ $line != '>'* ]] || state=outside
      side=''
      ;;
    *) side+=$line$'\n' ;;
    esac
  done <<<"$text"
  return 1
}

# Git writes no markers where one side has no file, or cannot be merged as text. It leaves the file of one side.
is_left_as_one_side() {
  local entry mode id stage now sides=()
  now=$(git rev-parse -q --verify "$1:$2") || return
  while IFS= read -r -d '' entry; do
    [[ ${entry#*$'\t'} != "$2" ]] || { read -r mode id stage _ <<<"$entry" && sides[stage]=$id; }
  done < <(grep -zF -- "$2" /tmp/unmerged)
  [[ $now == "${sides[2]-${sides[3]-}}" ]] || return
  [[ ! ${sides[2]-} || ! ${sides[3]-} || $mode != 100* || $(git diff --numstat "${sides[@]:2}") == -* ]] ||
    [[ $(git check-attr merge filter -- "$2") =~ ': merge: '(unset|binary)|': filter: lfs' ]]
}

# A result's message lists its conflicts, so that a later turn knows them on any machine.
listed_conflicts() {
  local path
  git cat-file commit "$1" | sed -n 's/^Unresolved-conflict: //p' | while IFS= read -r path; do printf '%b\0' "$path"; done
}

inherited_conflicts() { [[ $START == "$BASE" ]] || listed_conflicts "$START"; }

lists_these_conflicts() {
  [[ $START == "$BASE" && ! -s $out/conflicts ]] || [[ $(listed_conflicts "$1" | cksum) == "$(cksum <"$out/conflicts")" ]]
}

new_name() {
  git diff-tree -r -z -M --diff-filter=R --name-status "$START" "$1" |
    while read -r -d '' _ && IFS= read -r -d '' from && IFS= read -r -d '' to; do [[ $from != "$2" ]] || echo "$to"; done
}

# The files of the tree $1, which lies on the commit $2, that hold a conflict. Markers alone may be meant.
find_conflicts() {
  local path now
  inherited_conflicts | while IFS= read -r -d '' path; do
    now=$path
    git cat-file -e "$1:$path" 2>/dev/null || now=$(new_name "$1" "$path")
    ! has_new_markers "$1:$now" "$BASE:$path" "$BASE:$path" || printf '%s\0' "$now"
  done
  cut -z -f2- /tmp/unmerged | uniq -z | while IFS= read -r -d '' path; do
    ! is_left_as_one_side "$1" "$path" || printf '%s\0' "$path"
  done
  while IFS= read -r -d '' path; do
    if was_staged_with_markers "$1" "$path" || was_merged_with_markers "$1" "$path" "$2" ||
      { has_new_markers "$1:$path" "$START:$path" "$START:$path" && quotes_another_version "$1" "$path"; }; then
      printf '%s\0' "$path"
    fi
  done < <(GIT_INDEX_FILE=/tmp/none git diff-tree -r -z --name-only --diff-filter=d --pickaxe-regex -S'^(<{7}|>{7})' "$START" "$1")
}

# A conflict without markers becomes unmerged again, so that the agent sees it and `git add` can settle it.
reopen_conflicts() {
  local path
  inherited_conflicts | while IFS= read -r -d '' path; do
    has_new_markers "$START:$path" "$BASE:$path" "$BASE:$path" ||
      git --literal-pathspecs ls-files -z --stage -- "$path" | sed -zE 'h; s/^[0-7]+/0/p; g; s/ 0\t/ 2\t/'
  done >/tmp/reopened
  [[ ! -s /tmp/reopened ]] || git update-index -z --index-info </tmp/reopened
}
