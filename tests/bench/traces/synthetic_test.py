"""On seeded workloads, Rota's schedule is as good as the reference's, in every model. Usage: synthetic_test.py ROTA"""

import sys
import unittest
from collections import Counter
from pathlib import Path
from random import Random

import metrics
import reference
from score import SETTINGS, rota_starts
from score_estimates import accuracies
from swf import Job, Trace

ROTA = Path(sys.argv.pop(1))


def synthetic(seed, count, nodes=32):
    """Users repeat themselves and ask for too much time, and the machine is about three quarters busy."""
    random = Random(seed)
    habits = [(2 ** random.randrange(6), 60 * 2 ** random.uniform(0, 7)) for _ in range(20)]
    gap = sum(width * run for width, run in habits) / len(habits) / nodes / 0.75
    jobs, now = [], 0
    for number in range(count):
        user = random.randrange(len(habits))
        width, usual = habits[user]
        run = int(usual * random.uniform(0.5, 1.5))
        jobs.append(Job(number, now, run, width, int(run * random.uniform(1.1, 6)), user))
        now += 40 + int(random.expovariate(1 / gap))
    return Trace(nodes, jobs)


def summed(traces, starts_of):
    """A bind takes a moment, which can tip a tie and change all that follows. Several traces even that out."""
    total = Counter()
    for trace in traces:
        total.update(metrics.measure(trace, starts_of(trace)))
    return total


class SyntheticWorkload(unittest.TestCase):
    def check(self, traces, model, name, properties, limits):
        policy = reference.shortest_first if name == "shortest-first" else reference.in_order
        expected = summed(traces, lambda trace: reference.schedule(trace, policy, limits))
        unpassed = summed(traces, lambda trace: reference.schedule(trace, reference.fcfs))
        # The reference never runs out of patience.
        properties = {**properties, "rota.backfill.patience": "365d"}
        got = summed(traces, lambda trace: rota_starts(ROTA, trace, model, properties, limits))
        self.assertLess(expected["mean_wait"] * 1.5, unpassed["mean_wait"], "the workload does not reward backfill")
        for figure, factor in {"mean_wait": 1.15, "wide_wait": 1.15, "max_wait": 1.3}.items():
            self.assertLess(got[figure], expected[figure] * factor, figure)

    def test_single_pods(self):
        for model in ("pod", "quota"):
            for setting in SETTINGS:
                with self.subTest(model=model, setting=setting[0]):
                    self.check([synthetic(seed, 600) for seed in (1, 2, 3)], model, *setting)

    def test_gangs(self):
        self.check([synthetic(2, 300)], "gang", *SETTINGS[0])

    def test_estimates_are_mostly_near(self):
        scores = accuracies(ROTA, synthetic(1, 600), "pod", {})
        self.assertGreater(len(scores), 20)
        self.assertGreater(sum(scores) / len(scores), 0.6)


if __name__ == "__main__":
    unittest.main()
