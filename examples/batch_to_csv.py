"""The gait parameters of many recordings in one table, with a row per walk.

python examples/batch_to_csv.py MANIFEST.csv WALKS.csv
"""

import sys

import kinegait
from kinegait.export import walk_table
from kinegait.files import write_csv

manifest, table = sys.argv[1:]
outcomes = kinegait.extract_many(manifest)

write_csv(table, walk_table({outcome.input.written: outcome.analysis for outcome in outcomes if outcome.ok}))
for outcome in outcomes:
    if not outcome.ok:
        print(f"{outcome.input.written}: {outcome.reason}")
