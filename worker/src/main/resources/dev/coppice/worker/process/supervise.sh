#!/bin/bash
# Runs one sandbox and enforces its time limit, with or without the server. The current folder is its record:
#   pid       this process; whoever makes the file runs the command, so it runs at most once
#   requests  a pipe; any line asks for TERM, grace and KILL
#   cgroup    names the sandbox's cgroup, if it has one
#   status    bubblewrap's report       out, err  the command's output
#   expired   the limit passed          exit      the exit code, written when no process is left
limit_ms=$1 grace_ms=$2 output_limit=$3 separate_errors=$4 filter=$5
shift 5

# A server that died while sending the variables must not start a command with half of them.
mapfile -d '' variables
[[ ${#variables[@]} -gt 0 && ${variables[-1]} == end ]] || exit 1
unset 'variables[-1]'
exec </dev/null

[[ -p requests ]] || mkfifo -m 600 requests
exec 9<>requests
echo $$ >"pid.$$" && ln "pid.$$" pid || exit 1

limit='' last_resort=''
to_seconds() { printf -v "$1" '%d.%03d' $(($2 / 1000)) $(($2 % 1000)); }
to_seconds limit "$limit_ms"
to_seconds last_resort $((limit_ms + 2 * grace_ms + 10000))

signal() {
  local report
  read -r report <status && [[ $report =~ \"child-pid\":\ *([0-9]+) ]] && kill "-$1" "${BASH_REMATCH[1]}"
}

# The kernel's timer behind `read -t` stands still while the machine sleeps.
enforce_limit() {
  read -r -t "$limit" -u 9 || : >expired
  # Repeated, because the sandbox's first process drops signals until it has set its trap.
  for ((left = grace_ms; left > 0; left -= 100)); do
    signal USR2
    read -r -t 0.1 -u 9
  done
  until signal KILL; do read -r -t 0.1 -u 9; done
}

# The command gets pipes: given the file itself, it would empty it with `>/dev/stdout`.
spool() {
  (ulimit -c 0 -f $((output_limit / 1024 + 1)) && exec cat >>"$1") || exec cat >/dev/null
}

sandbox() {
  # `timeout` stays outside, to pass on the exit code when the kernel kills all that is in the cgroup.
  if [[ -e cgroup ]] && read -r folder <cgroup; then
    # shellcheck disable=SC2016 # for that bash to expand
    set -- bash -c 'echo $$ >"$0/inside/cgroup.procs"; exec "$@"' "$folder" "$@"
  fi
  # The outer timeout is a second line of defence, should enforce_limit be killed.
  # The person at the machine comes first, for the processor and the disk.
  exec nice -n 10 ionice -t -c 2 -n 7 timeout --foreground -s KILL "$last_resort" "$@" \
    3< <(printf '%s\0' "${variables[@]}") 4>status 5<"$filter" 7>&- 9>&-
}

enforce_limit &
timer=$!
if [[ $separate_errors == true ]]; then
  { sandbox "$@" 2>&1 >&7 | spool err 7>&-; exit "${PIPESTATUS[0]}"; } 7>&1 | spool out
else
  sandbox "$@" 2>&1 | spool out
fi
code=${PIPESTATUS[0]}
kill -KILL "$timer"
wait "$timer"
echo "$code" >./exit
exit "$code"
