#!/usr/bin/env bash
# Runs the README's two commands on the last commit, in a new Debian root that has only `make`.
# Usage, as root: scripts/check-fresh-root.sh FOLDER [--with-micromamba]
# SUITE picks the release (bookworm). The root stays in FOLDER, where a second run reuses it.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$(realpath -m "${1:?needs a folder for the root}")
scripts/setup.sh fresh-root

if [ ! -e "$root/.bootstrapped" ]; then
  debootstrap --variant=minbase --include=make "${SUITE:-bookworm}" "$root" >/dev/null
  touch "$root/.bootstrapped"
fi
mkdir -p "$root/gpulap"
git archive HEAD | tar -x -C "$root/gpulap"

# The root trusts what this machine trusts, so that a company's proxy also works there.
cp /etc/ssl/certs/ca-certificates.crt "$root/host-certificates.crt"
if [ -d /usr/local/share/ca-certificates ]; then
  cp -rL /usr/local/share/ca-certificates "$root/usr/local/share/"
fi
cp /etc/resolv.conf /etc/hosts "$root/etc/"
rm -f "$root/usr/local/bin/micromamba"
if [ "${2:-}" = --with-micromamba ]; then cp "$(command -v micromamba)" "$root/usr/local/bin/"; fi

# shellcheck disable=SC2016 # the inner shell expands its own arguments
exec unshare --mount sh -ec '
  mount --bind "$1" "$1"
  for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
  exec chroot "$1" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    NODE_EXTRA_CA_CERTS=/host-certificates.crt SSL_CERT_FILE=/host-certificates.crt \
    sh -ec "cd /gpulap; make demo; make test"' sh "$root"
