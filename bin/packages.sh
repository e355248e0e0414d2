# shellcheck shell=sh
# Sourced by bin/coppice and bin/test.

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
