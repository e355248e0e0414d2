#!/bin/bash
# A scripted stand-in for an agent: it takes notes until its time is up.
echo '# Ways to make a slug' >NOTES.md
for ((idea = 1; ; idea++)); do
  echo "- Idea $idea needs more thought." | tee -a NOTES.md
  sleep 1
done
