description: Make failing tests pass by fixing their cause.
parameters:
  command: {description: "The command that runs the tests (default: the repository's check)", default: ""}
title: Fix the failing tests
check: "{{command}}"
repair: 2
prompt: |
  Some of this project's tests fail. Run them, find the cause of each failure, and fix it.
  Do not delete, skip or weaken a test. If a test itself is wrong, correct it and say why in your last message.

  {{command}}
