#!/bin/bash
# Turns a title into the last part of a URL.
slug=${1,,}
slug=${slug// /-}
echo "$slug"
