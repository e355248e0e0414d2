#!/bin/bash
# Counts the primes below a number.
count=0
for ((n = 2; n < $1; n++)); do
  prime=1
  for ((d = 2; d < n; d++)); do
    if ((n % d == 0)); then prime=0; fi
  done
  count=$((count + prime))
done
echo "$count"
