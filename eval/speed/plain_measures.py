"""What ir_measures' own command does with judgments and a run. That command does not start on Python 3.14."""

import sys

import ir_measures
from ir_measures import RR, R, nDCG

if __name__ == "__main__":
    qrels, run = ir_measures.read_trec_qrels(sys.argv[1]), ir_measures.read_trec_run(sys.argv[2])
    print(ir_measures.calc_aggregate([RR @ 10, nDCG @ 10, R @ 100, R @ 1000], qrels, run))
