description: Add tests for code that lacks them.
parameters:
  target: {description: "The file, folder or behaviour to test"}
title: Add tests for {{target}}
repair: 1
prompt: |
  Add tests for {{target}}, in the style and with the tools of the project's other tests.
  Cover ordinary use, edge cases and errors, and make sure that each test can fail.
  Do not change the code under test. If a test shows a fault in it, describe the fault in your last message.
