# shellcheck shell=sh
# Sourced by the other scripts here.

# Prints the name under which a real Chromium is on the PATH.
find_chromium() {
  for browser in chromium google-chrome-stable google-chrome; do
    command -v "$browser" && return
  done
  return 1
}

# need PROGRAM:PACKAGE... installs the packages whose programs are missing: at once as root, after asking otherwise.
# When it cannot, it prints the command and fails.
need() {
  packages=
  for pair; do
    command -v "${pair%%:*}" >/dev/null || packages="$packages ${pair#*:}"
  done
  [ -n "$packages" ] || return 0

  if ! command -v apt-get >/dev/null; then
    echo "coppice: missing packages:$packages; install them with your package manager" >&2
    return 3
  fi
  by_hand="sudo apt-get update && sudo apt-get install -y$packages"
  sudo=
  if [ "$(id -u)" != 0 ]; then
    sudo=sudo
    answer=n
    if [ -t 0 ] && [ -t 2 ] && command -v sudo >/dev/null; then
      printf 'Coppice needs:%s. Install with sudo apt-get? [Y/n] ' "$packages" >&2
      read -r answer || answer=n
    fi
    case $answer in
      '' | [Yy]*) ;;
      *)
        echo "coppice: missing packages; run: $by_hand" >&2
        return 3
        ;;
    esac
  fi

  echo "Installing$packages" >&2
  # One unreachable source fails the update, though the others may have all that is needed.
  $sudo apt-get update -qq </dev/null >&2 || true
  # shellcheck disable=SC2086 # a list of names
  if ! $sudo env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 $packages </dev/null >&2; then
    echo "coppice: the installation failed; mend what apt-get reports, then run: $by_hand" >&2
    return 3
  fi
}

need_runtime() {
  need git:git bwrap:bubblewrap socat:socat "$@"
}

# from_conda_forge FOLDER PROGRAM PACKAGE makes sure of FOLDER/bin/PROGRAM, and fails where there is no micromamba.
from_conda_forge() {
  [ -x "$1/bin/$2" ] ||
    { command -v micromamba >/dev/null && micromamba create -y -q -p "$1" --override-channels -c conda-forge "$3" >&2; }
}

# Puts Node 20 or newer, and its npm, on the PATH. Debian 12 and Ubuntu 24.04 ship 18, which Gemini CLI does not run on.
use_node() {
  has_new_node && command -v npm >/dev/null && return
  if from_conda_forge "$PWD/.build/node" node 'nodejs=22'; then
    export PATH="$PWD/.build/node/bin:$PATH"
  elif has_new_node || apt-cache policy nodejs 2>/dev/null | grep -Eq 'Candidate: ([0-9]+:)?[2-9][0-9]\.'; then
    need node:nodejs npm:npm || return 3
  fi
  has_new_node && return
  echo "coppice: the tests need Node 20 or newer, and found $(node --version 2>/dev/null || echo none);" \
    "put one on the PATH (with nvm: nvm install 22), or put micromamba there and run this again" >&2
  return 3
}

has_new_node() {
  node --version 2>/dev/null | grep -Eq '^v([2-9][0-9]|[0-9]{3})\.'
}

# find_jdk VERSION prints the home of that JDK, fetching it if need be, or `none`.
find_jdk() {
  for jdk in "${JAVA_HOME-}" /usr/lib/jvm/*; do
    if [ -x "$jdk/bin/javac" ] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$jdk/release"; then
      echo "$jdk"
      return
    fi
  done
  if from_conda_forge "$PWD/.build/java-$1" javac "openjdk=$1"; then
    echo "$PWD/.build/java-$1"
  else
    echo "NOT RUN: the install tests on Java $1. Set COPPICE_JAVA_$1 to such a JDK, or put micromamba on the PATH." >&2
    echo none
  fi
}

# Sets COPPICE_TEMPORAL to a real Temporal server's program, or to `none`.
use_temporal() {
  installed=$PWD/.build/temporal
  COPPICE_TEMPORAL=${COPPICE_TEMPORAL:-$(command -v temporal || true)}
  if [ -z "$COPPICE_TEMPORAL" ] && from_conda_forge "$installed" temporal temporalio-cli; then
    COPPICE_TEMPORAL=$installed/bin/temporal
  fi
  export COPPICE_TEMPORAL="${COPPICE_TEMPORAL:-none}"
  if [ "$COPPICE_TEMPORAL" = none ]; then
    echo "No \`temporal\` on the PATH or from micromamba, so workers are tested on the SDK's test server." >&2
    echo "NOT RUN there: restarts of Temporal, and the look at what it stores." >&2
  fi
}

# Sets COPPICE_GITEA to a real Gitea's program, or to `none`.
use_gitea() {
  if [ -z "${COPPICE_GITEA-}" ] && from_conda_forge "$PWD/.build/gitea" gitea 'gitea=1.25'; then
    COPPICE_GITEA=$PWD/.build/gitea/bin/gitea
  fi
  export COPPICE_GITEA="${COPPICE_GITEA:-none}"
  [ "$COPPICE_GITEA" != none ] || echo "NOT RUN: the tests on a real Gitea. Set COPPICE_GITEA, or put micromamba on the PATH." >&2
}

# Keeps one file of GitHub's OpenAPI description, whose whole package takes 400 MB.
install_github_description() {
  version=24.0.0
  folder=$PWD/.build/github-openapi
  if [ ! -e "$folder/$version" ]; then
    mkdir -p "$folder"
    npm pack --silent --pack-destination "$folder" "@octokit/openapi@$version" >/dev/null
    tar -xzf "$folder/octokit-openapi-$version.tgz" -C "$folder" --strip-components=2 package/generated/api.github.com.json
    rm "$folder/octokit-openapi-$version.tgz"
    : >"$folder/$version"
  fi
}

# Sets COPPICE_UV and COPPICE_CARGO to real programs, or to `none`. Cargo sends a registry's token from version 1.74.
use_package_managers() {
  COPPICE_UV=${COPPICE_UV:-$(command -v uv || true)}
  if [ -z "$COPPICE_UV" ] && from_conda_forge "$PWD/.build/uv" uv uv; then
    COPPICE_UV=$PWD/.build/uv/bin/uv
  fi
  if [ -z "${COPPICE_CARGO-}" ] && cargo --version 2>/dev/null | grep -Eq '^cargo 1\.(7[4-9]|[89][0-9]|[0-9]{3})'; then
    COPPICE_CARGO=$(rustup which cargo 2>/dev/null || command -v cargo)
  elif [ -z "${COPPICE_CARGO-}" ] && from_conda_forge "$PWD/.build/rust" cargo rust; then
    COPPICE_CARGO=$PWD/.build/rust/bin/cargo
  fi
  export COPPICE_UV="${COPPICE_UV:-none}" COPPICE_CARGO="${COPPICE_CARGO:-none}"
  [ "$COPPICE_UV" != none ] || echo "NOT RUN: the registry tests with uv. Put it or micromamba on the PATH." >&2
  [ "$COPPICE_CARGO" != none ] || echo "NOT RUN: the registry tests with Cargo. Put 1.74 or later, or micromamba, on the PATH." >&2
}

use_browser() {
  if [ -n "${COPPICE_CHROMIUM-}" ]; then
    return
  fi
  if ! find_chromium >/dev/null && ! grep -qs '^ID=ubuntu' /etc/os-release; then
    need chromium:chromium || exit 3
  fi
  COPPICE_CHROMIUM=$(find_chromium) || true
  case $COPPICE_CHROMIUM in
    '' | /snap/*)
      # Ubuntu has Chromium only as a snap, which cannot run in a container or see the tests' /tmp.
      echo "Fetching Playwright's own Chromium, since this system has only a snap." >&2
      install_playwright_browser
      ;;
  esac
  export COPPICE_CHROMIUM
}

install_playwright_browser() {
  use_node || exit 3
  tools=$PWD/.build/browser
  version=$(sed -n '/<artifactId>playwright</{n;s/.*<version>\(.*\)<.*/\1/p;q;}' e2e/pom.xml)
  export PLAYWRIGHT_BROWSERS_PATH="$tools/browsers"
  if [ ! -e "$tools/$version" ]; then
    npm install --prefix "$tools" --no-package-lock --no-audit --no-fund "playwright-core@$version"
    "$tools/node_modules/.bin/playwright-core" install --with-deps --no-shell chromium
    : >"$tools/$version"
  fi
  COPPICE_CHROMIUM=$(cd "$tools" && node -p 'require("playwright-core").chromium.executablePath()')
}
