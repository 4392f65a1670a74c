"""Joins generated orders to their customers and sums them by region. It fails unless the sums are right."""

import sys

from pyspark.sql import SparkSession

CUSTOMERS = 100_000
REGIONS = 10

orders = int(sys.argv[1]) // CUSTOMERS * CUSTOMERS
spark = SparkSession.builder.getOrCreate()
rows = spark.sql(f"""
    SELECT c.id % {REGIONS} AS region, sum(o.id) AS total
    FROM range({orders}) o JOIN range({CUSTOMERS}) c ON o.id % {CUSTOMERS} = c.id
    GROUP BY region
""").collect()
spark.stop()

each = orders // REGIONS
expected = {region: REGIONS * each * (each - 1) // 2 + region * each for region in range(REGIONS)}
if dict(rows) != expected:
    sys.exit(f"wrong sums: {rows}")
