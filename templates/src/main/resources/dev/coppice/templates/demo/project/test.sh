#!/bin/bash
status=0

expect() {
  local actual
  actual=$(bash slug.sh "$1")
  if [[ $actual == "$2" ]]; then
    echo "ok    '$1' gives $2"
  else
    echo "FAIL  '$1' gives $actual, not $2"
    status=1
  fi
}

expect 'Hello World' hello-world
expect 'Ready, set, go!' ready-set-go
expect ' Wide   gaps ' wide-gaps
exit "$status"
