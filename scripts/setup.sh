#!/usr/bin/env bash
# Installs what a goal needs and the machine lacks. Usage: scripts/setup.sh build|test|lint|bench
# Each goal includes `build`. Safe to repeat: with nothing missing it changes nothing.
set -euo pipefail
cd "$(dirname "$0")/.."
goal=${1:-build}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "setup: run this as root, then try again: $*" >&2
    return 1
  fi
}

# Prints the packages of list $1 that `build` or the goal needs. A line of the list is
# GOAL[,GOAL...] PACKAGE [COMMAND...]; any one COMMAND on the PATH stands in for the package.
wanted_packages() {
  local goals package commands command
  while read -r goals package commands; do
    case ",$goals," in *,build,* | *",$goal,"*) ;; *) continue ;; esac
    for command in $commands; do
      if command -v "$command" >/dev/null; then continue 2; fi
    done
    echo "$package"
  done < <(grep -v -e '^#' -e '^$' "$1")
}

install_debian_packages() {
  local missing=() package
  if ! command -v dpkg-query >/dev/null; then
    echo "setup: not a Debian system; install the like of scripts/debian-packages.txt yourself" >&2
    return
  fi
  for package in $(wanted_packages scripts/debian-packages.txt); do
    if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
      missing+=("$package")
    fi
  done
  if [ ${#missing[@]} -eq 0 ]; then return; fi
  echo "setup: installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_npm_packages() {
  local stamp=node_modules/.installed-lock.json
  if cmp -s package-lock.json "$stamp"; then return; fi
  echo "setup: installing npm packages" >&2
  npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  cp package-lock.json "$stamp"
}

install_debian_packages
install_npm_packages
