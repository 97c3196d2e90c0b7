#!/usr/bin/env bash
# The steps of the GitHub action. It runs in the checkout of the new side, takes the inputs that
# action.yml lists as INPUT_* variables, and leaves its files in $RUNNER_TEMP/gpulap.
# The status is 1 for a regression or a failed limit, and 2 if the sides could not be compared.
set -euo pipefail
results=$RUNNER_TEMP/gpulap
declare -A checkouts=([base]=$RUNNER_TEMP/gpulap-base [new]=$PWD)
# The builds and the recorded programs are the pull request's code, and must not see the token.
token=${GH_TOKEN:-}
unset GH_TOKEN

fail() {
  echo "::error title=gpulap::$1"
  exit 2
}

# Splits $2 into the array named $1 as a shell would, but expands nothing.
split_words() {
  local -n words=$1
  words=()
  [[ $2 =~ [^[:space:]] ]] || return 0
  xargs true <<<"$2" || fail "These words have an unmatched quote: $2"
  # shellcheck disable=SC2034 # it is the caller's array
  mapfile -d '' words < <(xargs printf '%s\0' <<<"$2")
}

check_out_base() {
  [ -n "${INPUT_BASE:-}" ] || fail "There is no commit to compare with. Set the input 'base'."
  local commit
  if ! commit=$(git rev-parse --quiet --verify --end-of-options "$INPUT_BASE^{commit}"); then
    git fetch --quiet --depth=1 -- origin "$INPUT_BASE" || fail "Cannot fetch the base, $INPUT_BASE."
    commit=$(git rev-parse FETCH_HEAD)
  fi
  rm -rf "${checkouts[base]}"
  git worktree add --quiet --force --detach "${checkouts[base]}" "$commit"
}

# Prints the command's path. Both sides are recorded with this one.
find_gpulap() {
  local folder=$PWD
  if [ -n "${INPUT_PACKAGE:-}" ]; then
    folder=$RUNNER_TEMP/gpulap-package
    npm install --prefix "$folder" --no-audit --no-fund -- "$INPUT_PACKAGE" >&2 || return
  fi
  PATH=$folder/node_modules/.bin:$PATH command -v gpulap
}

post() {
  cat "$1" >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"
  [ -n "${PULL_REQUEST:-}" ] || return 0
  GH_TOKEN=$token gh pr comment "$PULL_REQUEST" --body-file "$1" ||
    echo "::warning title=gpulap::Cannot comment. The job needs the permission 'pull-requests: write'."
}

declare -a target record_args compare_args
split_words record_args "${INPUT_RECORD_ARGS:-}"
split_words compare_args "${INPUT_COMPARE_ARGS:-}"
split_words target "${INPUT_COMMAND:-}"
case "${INPUT_PAGE:+page}${target:+command}" in
page) target=(--headless "$INPUT_PAGE") ;;
command) target=(-- "${target[@]}") ;;
*) fail "Give one of the inputs 'page' and 'command'." ;;
esac
[[ ${INPUT_RUNS:-} =~ ^[1-9][0-9]*$ ]] || fail "The input 'runs' must be a number from 1."
[ -z "${INPUT_LIMITS:-}" ] || [ -f "$INPUT_LIMITS" ] || fail "The limits file $INPUT_LIMITS does not exist."

rm -rf "$results"
mkdir -p "$results"
check_out_base
for side in base new; do
  (cd "${checkouts[$side]}" && bash -eo pipefail -c "${INPUT_BUILD:-}") || fail "The $side side did not build."
done

gpulap=$(find_gpulap) ||
  fail "There is no gpulap. Set the input 'package', or add gpulap to the project's devDependencies."

# In turns, so that a machine whose speed drifts slows both sides alike.
for ((turn = 1; turn <= INPUT_RUNS; turn++)); do
  for side in base new; do
    (cd "${checkouts[$side]}" && "$gpulap" record -o "$results/$side-$turn.jsonl" \
      ${INPUT_FRAMES:+--frames "$INPUT_FRAMES"} "${record_args[@]}" "${target[@]}") ||
      fail "The $side side could not be recorded. The log above says why."
    compare_args+=("--$side=$side-$turn.jsonl")
  done
done

status=0
(cd "$results" && "$gpulap" compare "${compare_args[@]}" --markdown -o comparison.html >comparison.md) ||
  status=$?
[ "$status" -le 1 ] || fail "The sides could not be compared. The log above says why."
if [ -n "${INPUT_LIMITS:-}" ]; then
  "$gpulap" check "$results/new-1.jsonl" --limits "$INPUT_LIMITS" --junit "$results/limits.xml" \
    >"$results/limits.txt" || status=$((status > $? ? status : $?))
  # Indented, it is a block of code in which no name can become markup.
  { echo && echo '#### Limits' && echo && sed 's/^/    /' "$results/limits.txt"; } >>"$results/comparison.md"
fi
cat "$results/comparison.md"
post "$results/comparison.md"
exit "$status"
