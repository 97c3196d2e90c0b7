#!/usr/bin/env bash
# Installs what a goal needs and the machine lacks. Usage: scripts/setup.sh GOAL
# The lists in scripts/packages name the goals, such as test and bench, that need each package.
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

# Prints, without its goals, each line of the lists *.$1 that `build` or the goal needs.
wanted_lines() {
  local goals rest
  while read -r goals rest; do
    case ",$goals," in *,build,* | *",$goal,"*) echo "$rest" ;; esac
  done < <(find scripts/packages -name "*.$1" -exec grep -hv -e '^#' -e '^$' {} +)
}

# A line is GOAL[,GOAL...] PACKAGE [COMMAND...]; any one COMMAND on the PATH stands in for the package.
wanted_debian_packages() {
  local package commands command
  while read -r package commands; do
    for command in $commands; do
      if command -v "$command" >/dev/null; then continue 2; fi
    done
    echo "$package"
  done < <(wanted_lines debian)
}

install_debian_packages() {
  local missing=() package
  if ! command -v dpkg-query >/dev/null; then
    echo "setup: not a Debian system; install the like of scripts/packages/*.debian yourself" >&2
    return
  fi
  for package in $(wanted_debian_packages); do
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
  npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  cp package-lock.json "$stamp"
}

# A line is GOAL[,GOAL...] NAME SPEC..., for an environment in .deps/NAME.
install_conda_environments() {
  local name specs spec_list tool said
  tool=$(command -v micromamba || command -v mamba || command -v conda || true)
  while read -r name specs; do
    if [ "$(cat ".deps/$name/.specs" 2>/dev/null)" = "$specs" ]; then continue; fi
    if [ -z "$tool" ]; then
      echo "setup: left out $specs; put micromamba, mamba or conda on the PATH to get it" >&2
      continue
    fi
    echo "setup: installing $specs into .deps/$name" >&2
    rm -rf ".deps/$name"
    read -ra spec_list <<<"$specs"
    # Not --quiet, which also hides why it failed.
    if ! said=$("$tool" create -y -p "$PWD/.deps/$name" --override-channels -c conda-forge \
      "${spec_list[@]}" </dev/null 2>&1); then
      printf '%s\nsetup: %s could not install %s\n' "$said" "$tool" "$specs" >&2
      return 1
    fi
    echo "$specs" >".deps/$name/.specs"
  done < <(wanted_lines conda)
}

install_debian_packages
install_npm_packages
install_conda_environments
