#!/usr/bin/env bash
# Runs slower_build.sql on the Parquet files in a folder, and prints its rows as JSON.
# Usage: with_duckdb.sh FOLDER
set -euo pipefail
query=$(cat "$(dirname "$0")/slower_build.sql")
cd "${1:?give the folder of Parquet files}"
duckdb -json -c "CREATE VIEW runs AS SELECT * FROM '*.parquet'; $query"
