#!/usr/bin/env bash
# Checks that includes point one way: a folder of src/ includes only itself and the folders that
# src/layers.txt lists before it, and a portable folder includes no system-call header.
# Usage: scripts/check-includes.sh [SOURCE_FOLDER]
set -euo pipefail
cd "${1:-$(dirname "$0")/../src}"

grep -rn --include='*.[ch]' '^ *# *include' . | awk -F: '
  NR == FNR {
    if ($0 !~ /^(#|$)/) { split($0, word, " "); rank[word[1]] = FNR; kind[word[1]] = word[2] }
    next
  }
  function complain(why) { print "src/" substr($1, 3) ":" $2 ": " why; failed = 1 }
  {
    split($1, path, "/"); folder = path[2]
    match($3, /["<][^">]+/); header = substr($3, RSTART + 1, RLENGTH - 1)
    split(header, part, "/")
    if (!(folder in rank)) complain(folder " is not in src/layers.txt")
    else if (substr($3, RSTART, 1) == "\"") {
      if (part[1] == "gpulap") next
      if (!(part[1] in rank) || rank[part[1]] > rank[folder]) complain(folder " may not include " header)
    } else if (kind[folder] == "portable" && header ~ /^(sys\/.*|unistd|fcntl|pthread|threads|signal|time|dirent|dlfcn|poll)\.h$/) {
      complain(folder " is portable, and may not include " header)
    }
  }
  END { exit failed }
' layers.txt -
