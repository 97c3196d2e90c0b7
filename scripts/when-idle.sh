#!/usr/bin/env bash
# Runs a command only on cores that nothing else wants, as the leader of a new process group.
#
# `nice` is not enough. Linux first shares the cores evenly among sessions, and each browser that a
# test starts is a session of its own. So the command gets a session too, with the least weight.
set -euo pipefail
exec setsid --wait bash -c '
  if [ -w /proc/self/autogroup ]; then echo 19 >/proc/self/autogroup; fi
  chrt --idle --pid 0 $$
  exec "$@"' when-idle "$@"
