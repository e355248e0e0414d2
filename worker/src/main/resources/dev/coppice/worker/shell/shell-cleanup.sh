#!/bin/bash
# Waits for its input to end, which it does however `coppice shell` ends. Then it ends the sandboxes of the folder $1,
# and removes it.
folder=$1
remove() { rm -rf -- "$1" || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }; }
exec 8<"$folder" && flock 8 || exit 1
# A folder that no such script has locked was left by a power cut.
while IFS= read -r -d '' other; do
  (exec 7<"$other" && flock -n 7 && remove "$other")
done < <(find "${folder%/*}" -mindepth 1 -maxdepth 1 -name 'shell-*' -mmin +1 -print0)

while read -r _; do :; done
for script in "$folder"/turn-*/*/supervise.sh; do
  step=${script%/*}
  # Whoever makes the pid file first decides whether the step runs.
  if ! (set -C && : >"$step/pid") && read -r pid <"$step/pid"; then
    echo 1<>"$step/requests"
    while [[ /proc/$pid/cwd -ef $step ]]; do sleep 0.02; done
  fi
  read -r cgroup <"$step/cgroup" && find "$cgroup" -depth -type d -delete
done
remove "$folder"
