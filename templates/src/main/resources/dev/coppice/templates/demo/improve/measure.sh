#!/bin/bash
# Counts the steps that the shell takes, which unlike a time is the same on every run.
echo "steps: $(bash -x primes.sh 100 2>&1 | wc -l)"
