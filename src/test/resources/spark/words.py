"""Counts words through a shuffle. Each map task waits for the test, which meanwhile does things to the cluster.

Usage: words.py FOLDER [--linger]. The test and the job signal each other with files in FOLDER.
"""
import json
import os
import sys
import time
from operator import add

from pyspark import SparkContext

folder = sys.argv[1]


def wait_for(name):
    while not os.path.exists(os.path.join(folder, name)):
        time.sleep(0.2)


def words(numbers):
    container = os.environ["CONTAINER_ID"]
    draft = os.path.join(folder, "draft-" + container)
    with open(draft, "w") as file:
        file.write(str(os.getpid()))
    os.rename(draft, os.path.join(folder, container))
    wait_for("go")
    mapped.add(1)
    for n in numbers:
        yield "w%d" % (n % 7), n


with SparkContext() as spark:
    mapped = spark.accumulator(0)
    sums = spark.range(10000, numSlices=4).mapPartitions(words).reduceByKey(add, 3)
    result = "sums " + json.dumps(sums.collectAsMap(), sort_keys=True)
    print(result, flush=True)
    with open(os.path.join(folder, "sums"), "w") as out:
        out.write(result)

    if spark.getConf().get("spark.words.reread", "") == "true":
        wait_for("again")
        again = "sums " + json.dumps(sums.collectAsMap(), sort_keys=True)
        with open(os.path.join(folder, "reread"), "w") as out:
            out.write("%s from %d map tasks" % (again, mapped.value))

    if "--linger" in sys.argv:
        # Past the idle timeout. Only shuffle tracking keeps the executors, and with them the map tasks' output.
        time.sleep(5)
        total = sums.values().sum()
        print("total", total, "from", mapped.value, "map tasks", flush=True)
        cleaner = spark._jsc.sc().cleaner().get()
        cleaner.doCleanupShuffle(0, True)
        wait_for("end")
