#!/bin/bash
[[ $(bash primes.sh 10) == 4 && $(bash primes.sh 100) == 25 ]]
