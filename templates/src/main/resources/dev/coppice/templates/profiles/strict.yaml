description: Only package registries and listed hosts, and lower limits.
network: allowlist
limits:
  processes: 256
  memory: 4GiB
  disk: 5GiB
  log: 100MiB
