description: Upgrade dependencies and adapt the code to them.
parameters:
  packages: {description: Which dependencies to upgrade, default: all dependencies}
  to: {description: How far to go, default: the newest minor or patch release}
title: Upgrade {{packages}}
repair: 1
prompt: |
  Upgrade {{packages}} to {{to}}, with the project's own package manager, and update its lock files.
  Adapt the code where a release requires it, and run the tests. Leave out an upgrade that you cannot make work.
  In your last message, list each version change, and each upgrade that you left out with the reason.
