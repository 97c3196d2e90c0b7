#!/usr/bin/env bash
# Holds the includes of src/ to src/layers.txt: a folder includes only the folders that it uses,
# code that runs anywhere does not use os/, and only os/ includes system headers.
# Usage: scripts/check-includes.sh [SOURCE_FOLDER]
set -euo pipefail
cd "${1:-$(dirname "$0")/../src}"

grep -rn --include='*.[ch]' '^ *# *include' . | awk -F: '
  function layer_of(path) {
    while (sub(/\/[^\/]*$/, "", path)) if (path in runs_in) return path
    return ""
  }
  function complain(why) { print "src/" file ":" $2 ": " why; failed = 1 }
  NR == FNR {
    if ($0 !~ /^[a-z]/) next
    count = split($0, word, " ")
    runs_in[word[1]] = word[2]
    uses[word[1], word[1]] = 1
    for (i = 3; i <= count; i++)
      for (other in runs_in) if ((word[i], other) in uses) uses[word[1], other] = 1
    next
  }
  {
    file = substr($1, 3); layer = layer_of(file)
    match($3, /["<][^">]+/); header = substr($3, RSTART + 1, RLENGTH - 1)
    if (layer == "") complain("its folder is not in src/layers.txt")
    else if (substr($3, RSTART, 1) == "\"") {
      if (header ~ /^gpulap\//) next
      used = layer_of(header)
      if (!((layer, used) in uses)) complain(layer " may not include " header)
      else if (runs_in[layer] == "anywhere" && runs_in[used] != "anywhere")
        complain(layer " runs anywhere, so it may not include " header)
    } else if (runs_in[layer] != "system" &&
               header !~ /^(std(align|arg|atomic|bool|def|int|io|lib)|string|math|limits|float|errno|inttypes)\.h$/ &&
               header !~ /^(immintrin|arm_neon|zstd|minizip\/unzip|civetweb|isa-l\/igzip_lib)\.h$/) {
      complain("only os/ may include the system header " header)
    }
  }
  END { exit failed }
' layers.txt -
