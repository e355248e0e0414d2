#!/bin/bash
# Finds work that no branch can take. snapshot.sh sources it.
# shellcheck disable=SC2034,SC2153,SC2154 # its variables are shared with that script

# What tools make again by themselves.
export BYPRODUCTS='.*/(node_modules|bower_components|\.?venv|site-packages|__pycache__|\.[^/]*cache|\.(tox|nox|gradle'\
'|next|nuxt|turbo|svelte-kit|dart_tool|terraform|build|bundle|hypothesis|nyc_output|coverage)|CMakeFiles|vendor/bundle'\
'|(tmp|var|build|target)/cache|[^/]*\.(py[co]|o|class|egg-info|tsbuildinfo)|(target|build)/(debug|release|tmp|kotlin'\
'|(test-)?classes|generated[^/]*|maven-[^/]*|surefire[^/]*|test-results|reports/tests|resources|intermediates))'

# The ignored files below this folder that the agent wrote, one a line.
ignored_output() {
  local path
  # shellcheck disable=SC2016 # the inner sh expands these
  git ls-files -z --others --ignored --exclude-standard --directory | while IFS= read -r -d '' path; do
    [[ -e ${path}CACHEDIR.TAG || -e ${path}pyvenv.cfg ]] || printf './%s\0' "${path%/}"
  done | xargs -0 -r sh -c 'find "$@" -regextype posix-extended -regex "$BYPRODUCTS" -prune \
    -o \( -type f -o -type l \) -newerct "@$SINCE" -print' sh | grep -avF -f /tmp/other-worktrees | cut -c3- | sort -u
} 2>/dev/null

# They are found by their .git files, since the agent may have moved them. With $1, ignored files count too.
keep_other_worktrees() {
  local link folder admin files admins=(/git/worktrees/*)
  : >/tmp/other-worktrees
  [[ ${#admins[@]} -gt 1 ]] || return 0
  while IFS= read -r -d '' link; do
    folder=${link%/.git} admin=/git/worktrees/$(sed -n '1s,.*/,,p' "$link")
    [[ $folder != /workspace && $admin != "$own" ]] || continue
    [[ $folder != /workspace/* ]] || echo ".${folder#/workspace}/" >>/tmp/other-worktrees
    [[ $(find "$folder" -newerct "@$SINCE" -print -quit 2>&1) ]] || continue
    files=$(
      cd "$folder" && export GIT_DIR=$admin GIT_COMMON_DIR=/git GIT_WORK_TREE=. GIT_OPTIONAL_LOCKS=0 &&
        timeout 300 git -c core.quotePath=false status --porcelain -uall 2>/dev/null | cut -c4- || echo "git cannot read it"
      [[ ! $1 ]] || ignored_output || :
    )
    [[ ! $files ]] || strand "the worktree $BOX${folder#/box} has work that is not on the branch: $(first_few <<<"$files")"
  done < <(grep -rlZsE -D skip --include=.git '^gitdir: .*/git/worktrees/[^/]+$' /workspace /git /box/{tmp,var-tmp,home,layers})
}

# Ignored files are taken for what a build made, unless the tree $1 has no other change than a rule that ignores them.
keep_work_outside_git() {
  local files alone=''
  ! GIT_INDEX_FILE=/tmp/none git diff-tree -r --quiet "$START" "$1" -- ':!*.gitignore' || alone=1
  keep_other_worktrees "$alone"
  [[ $alone ]] || return 0
  files=$(ignored_output | first_few) || :
  [[ ! $files ]] || strand "the agent wrote only files that git ignores, which are not on the branch: $files"
}
