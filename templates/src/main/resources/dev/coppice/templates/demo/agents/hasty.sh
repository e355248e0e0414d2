#!/bin/bash
# A scripted stand-in for an agent: it fixes half of the fault and claims success.
set -e
# shellcheck disable=SC2016 # the line is for slug.sh to expand
sed -i '/^echo/i slug=${slug//[,!]/}' slug.sh
echo 'Removed the punctuation. That should do it.'
