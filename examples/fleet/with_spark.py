"""Runs slower_build.sql on the Parquet files in a folder, and prints its rows as JSON.

Usage: python with_spark.py FOLDER
"""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession


def main(folder: Path) -> None:
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate()
    )
    spark.read.parquet(str(folder / "*.parquet")).createOrReplaceTempView("runs")
    query = Path(__file__).with_name("slower_build.sql").read_text(encoding="utf-8")
    print(json.dumps([row.asDict() for row in spark.sql(query).collect()]))
    spark.stop()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
