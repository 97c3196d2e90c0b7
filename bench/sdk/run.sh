#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake --preset release --log-level=WARNING >/dev/null
cmake --build build --target sdk_memory sdk_scopes >/dev/null
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
# Tracy listens on the network and announces itself there, so it gets a namespace without one.
isolated=(unshare --net)
if [ "$(id -u)" -ne 0 ]; then isolated+=(--map-root-user); fi
"${isolated[@]}" build/programs/sdk_scopes "$folder"
build/programs/sdk_memory "$folder"
