description: Review code and report the findings, changing nothing.
parameters:
  target: {description: What to review, default: the last commit}
title: Review {{target}}
plan: true
prompt: |
  Review {{target}}. Look for wrong behaviour, security problems, missing tests and needless complexity.
  Give each finding with its file and line, the most serious first, and say how you would fix it.
  If you find nothing that matters, say so.
