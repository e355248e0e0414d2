#!/bin/bash
# Finds the conflicts that an agent left, and carries them to the next turn. snapshot.sh sources it.
# shellcheck disable=SC2034,SC2153,SC2154 # its variables are shared with that script

# A formatter may have indented a marker, or made a comment of it.
marker_prefix='^[[:space:]#/*+-]*'

# The text of a blob without white space, which a formatter may have changed. A missing blob is empty.
stripped_text() { git cat-file blob "$1" 2>/dev/null | tr -d '\0\r\t ' || :; }

# Sets the patterns of the outer markers and of the one between them, for the file $1.
use_markers_of() {
  local size least
  size=$(git check-attr conflict-marker-size -- "$1")
  size=${size##* }
  [[ $size == [1-9] || $size == [1-9][0-9] ]] || size=7
  least=$((size < 7 ? size : 7))
  outer="$marker_prefix(<{$least,}|>{$least,}|(> ){6}>)([[:space:]]|$)" middle="^[#/*+-]*(={$size}|={$least})$"
}

count_markers() { git cat-file blob "$1" 2>/dev/null | grep -acE "$outer" || :; }

# Whether the blob $1 has more markers than merging the blobs $3 and $4, from $2, brings along. Any may be missing.
has_new_markers() {
  local now base ours theirs
  now=$(count_markers "$1") base=$(count_markers "$2") ours=$(count_markers "$3") theirs=$(count_markers "${4-}")
  ((now > ours && now > theirs && now > ours + theirs - base))
}

# The line above each middle marker in the input, after a colon.
lines_above_separator() { { echo && cat; } | sed -nE "\\,$middle,{x; s/^/:/p; x}; h" | sort -u; }

# As has_new_markers, but the middle one alone counts too. Below a line that neither side had, it marks a new heading.
holds_markers() {
  has_new_markers "$@" && return
  { stripped_text "$3" && echo && stripped_text "${4-}"; } >/tmp/sides
  comm -23 <(stripped_text "$1" | lines_above_separator) <(lines_above_separator </tmp/sides) >/tmp/above-separator
  grep -qaFx -f /tmp/above-separator <(sed 's/^/:/' /tmp/sides)
}

# Whether the blob $1 still holds the markers of the file $2, which the last turn listed.
holds_inherited_markers() {
  has_new_markers "$1" "$BASE:$2" "$BASE:$2" && return
  stripped_text "$START:$2" >/tmp/sides
  ! grep -qaE '^<{4}' /tmp/sides || sed -i -nE '/^<{4}/,/^>{4}/p' /tmp/sides
  comm -23 <(stripped_text "$1" | lines_above_separator) <(stripped_text "$BASE:$2" | lines_above_separator) >/tmp/above-separator
  grep -qaFx -f /tmp/above-separator <(echo : && sed 's/^/:/' /tmp/sides)
}

# The files of the tree $1 in which the pattern $2 is found more or less often than at the start.
files_with() {
  GIT_INDEX_FILE=/tmp/none git diff-tree -r -z --name-only --diff-filter=d --pickaxe-regex -S"$2" "$START" "$1"
}

# Where the file $2 is in the tree $1. If it is gone, that is any file with markers and a line that the blobs after $3
# added to the blob $3, since a conflict can change a file too much for git to see a rename.
current_paths_of() {
  local path blob
  if [[ $(git cat-file -t "$1:$2" 2>/dev/null) == blob ]]; then
    printf '%s\0' "$2"
    return
  fi
  comm -23 <(for blob in "${@:4}"; do stripped_text "$blob" && echo; done | sed -E '/^[<=>|]*$/d' | sort -u) <(stripped_text "$3" | sort -u) >/tmp/added
  while IFS= read -r -d '' path; do
    ! grep -qaFx -f /tmp/added <(stripped_text "$1:$path") || printf '%s\0' "$path"
  done </tmp/marked
}

# Prints where the tree $1 still has the markers of a conflict in the file $2, whose base and sides follow.
follow_conflict() {
  local path
  use_markers_of "$2"
  while IFS= read -r -d '' path; do
    [[ $path == "$2" ]] || has_new_markers "$1:$path" "$START:$path" "$START:$path" ||
      ! git cat-file -e "$START:$path" 2>/dev/null || continue
    ! holds_markers "$1:$path" "${@:3}" || printf '%s\0' "$path"
  done < <(current_paths_of "$@")
}

# Whether the history of the commit $1 has the file $2 without markers, later than our side $4 of the conflict $3 $4 $5.
was_resolved_since() {
  local commit clean=''
  use_markers_of "$2"
  for commit in $(git --literal-pathspecs rev-list -20 --first-parent "$1" -- "$2"); do
    case $(git rev-parse -q --verify "$commit:$2") in
    '') return 1 ;;
    "$4") [[ $clean ]] && return || return 1 ;;
    *) holds_markers "$commit:$2" "${@:3}" || clean=1 ;;
    esac
  done
  return 1
}

# Git remembers the sides of a conflict that was staged, until the next checkout.
staged_conflicts() {
  local entry id stage path='' sides=()
  while IFS= read -r -d '' entry; do
    if [[ ${entry#*$'\t'} != "$path" ]]; then
      sides=("${sides[1]-}" "${sides[2]-}" "${sides[3]-}")
      [[ ! $path ]] || was_resolved_since "$2" "$path" "${sides[@]}" || follow_conflict "$1" "$path" "${sides[@]}"
      path=${entry#*$'\t'} sides=()
    fi
    [[ ! $entry ]] || { read -r _ id stage _ <<<"$entry" && sides[stage]=$id; }
  done < <(git ls-files -z --resolve-undo && printf '\0')
}

# The conflicts that the tree $1 still has from the merges that lead to the commit $2.
merged_conflicts() {
  local merge ours theirs base path
  while read -r merge ours theirs _; do
    base=$(git merge-base "$ours" "$theirs") || base=$START
    comm -z -12 <(changed_paths "$base" "$ours") <(changed_paths "$base" "$theirs") | while IFS= read -r -d '' path; do
      set -- "$1" "$base:$path" "$ours:$path" "$theirs:$path"
      # A file that the merge itself resolved may get examples later.
      [[ ! $(follow_conflict "$merge" "$path" "${@:2}" | tr -d '\0') ]] || follow_conflict "$1" "$path" "${@:2}"
    done
  done < <(git rev-list --merges --first-parent --parents "$2" "^$START")
}

# The objects named in the input as one stripped text, without what stands between markers. A line of \1 separates them.
outside_markers() {
  git cat-file --batch=$'\1' | head -c 50M | tr -d '\0\r\t ' | sed -E '/^<{4}/,/^(>{4}|\x01)/{/^\x01/!s/.*/</}' || :
}

versions_of() {
  local commit
  { echo "$START" && git --literal-pathspecs rev-list -100 --full-history --all --reflog "^$START" -- "$1"; } |
    while read -r commit; do git rev-parse -q --verify "$commit:$1" || :; done | outside_markers
}

# The loose objects that the agent wrote, which include the other side of a patch, a dropped stash or a renamed file.
own_objects() { find /git/objects -path '/git/objects/??/*' -type f -size -999k -printf '%P\n' | tr -d / | outside_markers; }

# Whether only a program would label a conflict in the file $1 with $2 and $3: a cherry-pick, revert or rebase names a
# commit, `git merge-file` names files, and `patch` names nothing but leaves a copy.
has_labels_of_a_program() {
  local commit='^(parentof)?([0-9a-f]{7,})(\(|\.\.\.)'
  [[ ! $3 =~ $commit ]] || ! git cat-file -e "${BASH_REMATCH[2]}^{commit}" 2>/dev/null || return 0
  [[ ${1// /} == "${2#./}" || ${1// /} == */"$2" || $3 == /@(tmp|dev|workspace)/* ]] ||
    [[ -f $2 && -f $3 ]] || [[ ! $2$3 && -f $1.orig ]]
}

# Whether a conflict that git has no record of was made by a program. Each side of such a one stood at that place in
# some version, and at least one in a version of this file. An example has a side that was made up.
was_made_by_a_program() {
  local line label versions others='' before=$'\1' side sides state=outside
  versions=$(versions_of "$2")$'\n'
  while IFS= read -r line; do
    case $state:$line in
    *:'<<<<'*) state=inside label=${line##*<} side='' sides=() ;;
    outside:*) before=$line ;;
    inside:'||||'* | inside:====*) sides+=("$side") side='' ;;
    inside:'>>>>'*)
      state=outside
      [[ ${#sides[@]} -gt 0 ]] || continue
      has_labels_of_a_program "$2" "$label" "${line#"${line%%[!>]*}"}" && return
      set -- "$1" "$2" "${sides[0]}" "$side"
      [[ $3 == *[!$'\n']* && $versions == *$'\n'"$before"$'\n'"$3"* ]] || set -- "$1" "$2" "$4" "$3"
      [[ $3 == *[!$'\n']* && $versions == *$'\n'"$before"$'\n'"$3"* && $3 != "$4" ]] || continue
      # A side that is empty had the next line there, or the end.
      [[ $4 ]] || { IFS= read -r line || line='' && set -- "$1" "$2" "$3" "$line"$'\n'; }
      [[ $others ]] || others=$(own_objects)$'\n\n'
      [[ $versions$'\n'$others != *$'\n'"$before"$'\n'"$4"* ]] || return 0
      ;;
    *) side+=$line$'\n' ;;
    esac
  done < <(stripped_text "$1:$2" && echo)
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

inherited_markers() {
  local listed path
  [[ $START != "$BASE" ]] || return 0
  inherited_conflicts | while IFS= read -r -d '' listed; do
    use_markers_of "$listed"
    current_paths_of "$1" "$listed" "$BASE:$listed" "$START:$listed" | while IFS= read -r -d '' path; do
      ! holds_inherited_markers "$1:$path" "$listed" || printf '%s\0' "$path"
    done
  done
}

new_markers() {
  local path
  [[ -s /tmp/marked ]] || return 0
  staged_conflicts "$1" "$2"
  merged_conflicts "$1" "$2"
  files_with "$1" '^[[:space:]]*(<{4}|>{4})' | while IFS= read -r -d '' path; do
    use_markers_of "$path"
    ! has_new_markers "$1:$path" "$START:$path" "$START:$path" || ! was_made_by_a_program "$1" "$path" || printf '%s\0' "$path"
  done
}

# The files of the tree $1, which the agent made on the commit $2, that hold a conflict. Markers alone may be meant.
find_conflicts() {
  local path
  files_with "$1" "$marker_prefix(<{3}|>{3}|={3}|> > > >)" >/tmp/marked
  { inherited_markers "$1"; new_markers "$1" "$2"; } >/tmp/with-markers
  if [[ -s /tmp/with-markers ]]; then
    git log --format=%B "$2" "^$START" | sed -n 's/^Intended-markers: //p' >/tmp/intended
    ! grep -zavFx -f /tmp/intended /tmp/with-markers ||
      warn "if a file's conflict markers are meant, reply to have a commit made with the line \"Intended-markers: FILE\""
  fi
  [[ -s /tmp/unmerged ]] || return 0
  cut -z -f2- /tmp/unmerged | uniq -z | while IFS= read -r -d '' path; do
    ! is_left_as_one_side "$1" "$path" || printf '%s\0' "$path"
  done
}

# A conflict without markers becomes unmerged again, so that the agent sees it and `git add` can resolve it.
reopen_conflicts() {
  local path
  inherited_conflicts | while IFS= read -r -d '' path; do
    use_markers_of "$path"
    holds_inherited_markers "$START:$path" "$path" ||
      git --literal-pathspecs ls-files -z --stage -- "$path" | sed -zE 'h; s/^[0-7]+/0/p; g; s/ 0\t/ 2\t/'
  done >/tmp/reopened
  [[ ! -s /tmp/reopened ]] || git update-index -z --index-info </tmp/reopened
}
