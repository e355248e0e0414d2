description: Public network, your toolchains read-only, and your package caches copy-on-write.
network: public
home:
  copyOnWrite:
    - .npm/_cacache
    - .m2/repository
    - .gradle/caches
    - .gradle/wrapper
    - .cargo/registry
    - .cache/pip
    - .cache/uv
    - .cache/go-build
    - go/pkg/mod
limits:
  processes: 1024
  memory: 8GiB
  disk: 20GiB
  log: 1GiB
