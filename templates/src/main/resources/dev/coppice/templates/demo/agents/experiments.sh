#!/bin/bash
# Stands in for an agent, with one idea for each round.
idea() { sed -i "$2" "${3:-primes.sh}" && echo "$1"; }

case $COPPICE_ROUND in
1) idea "Stop at the first divisor" 's/prime=0;/prime=0 \&\& break;/' ;;
2) idea "Try the large divisors first" 's/d = 2; d < n; d++/d = n - 1; d > 1; d--/' ;;
3) idea "Measure a smaller case" 's/100/10/' measure.sh ;;
4) idea "Stop at half the number" 's/d < n/d <= n \/ 2/' ;;
5) idea "Try only 2 and 3" 's/d <= n \/ 2/d < n \&\& d < 4/' ;;
6) idea "Stop at the square root" 's/d <= n \/ 2/d * d <= n/' ;;
esac
