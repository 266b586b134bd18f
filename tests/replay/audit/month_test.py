"""month_test.py ROTA: a simulated month's bill equals one that is worked out here from the export alone."""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import datetime, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

GPU = "nvidia.com/gpu"
TYPE = "node.kubernetes.io/instance-type"
NODES = {"small": {"cpu": 8, "memory": "32Gi"}, "large": {"cpu": 16, "memory": "64Gi", GPU: 4}}
PRICES = [("cpu", "0.047", "large"), ("cpu", "0.031", None), ("memory", "0.0042", None), (GPU, "4.10", None)]
UNITS = {"vcore": 1000, "memory": 2**30, GPU: 1}
QUEUES = """partitions: [{name: default, placementrules: [{name: provided}], queues: [{name: root, submitacl: '*',
  queues: [{name: a, resources: {guaranteed: {vcore: 16}}, properties: {preemption.delay: 10m}}, {name: b}]}]}]"""
START, END = (int(datetime(2026, month, 1, tzinfo=timezone.utc).timestamp()) * 1000 for month in (2, 3))


def manifests():
    dice = random.Random(1)
    for kind, amounts in NODES.items():
        yield {"apiVersion": "v1", "kind": "Node", "status": {"allocatable": {**amounts, "pods": 110}},
               "metadata": {"name": kind, "labels": {TYPE: kind}}}
    for number in range(900):
        requests = {"cpu": f"{dice.randint(1, 60)}00m", "memory": f"{dice.randint(100, 9000)}Mi",
                    GPU: dice.randrange(5) // 3}
        times = {"rota/submit-at": f"{dice.randrange(24 * 86400, 64 * 86400)}s",
                 "rota/run-for": f"{dice.randint(60, 50000)}s"}
        yield {"apiVersion": "v1", "kind": "Pod",
               "metadata": {"name": f"p{number}", "annotations": times,
                            "labels": {"applicationId": f"p{number}", "queue": "root." + dice.choice("ab")}},
               "spec": {"schedulerName": "yunikorn", "restartPolicy": "Never",
                        "containers": [{"name": "c", "resources": {"requests": requests, "limits": requests}}]}}


def cost_of(amounts, node, milliseconds):
    def price(resource):
        return next(Fraction(rate)
                    for name, rate, only in PRICES if name.replace("cpu", "vcore") == resource and only in (node, None))
    return sum(price(name) * amounts.get(name, 0) / unit for name, unit in UNITS.items()) * milliseconds / 3_600_000


def bill_from(transitions):
    costs, held = Counter(), {}
    costs["(idle),small"] = cost_of({"vcore": 8000, "memory": 32 << 30}, "small", END - START)
    costs["(idle),large"] = cost_of({"vcore": 16000, "memory": 64 << 30, GPU: 4}, "large", END - START)
    for row in transitions:
        time = round(datetime.fromisoformat(row["time"]).timestamp() * 1000)
        if row["to"] == "Allocated":
            held[row["uid"]] = time, row
        elif row["to"] in ("Pending", "Succeeded", "Failed", "Deleted") and row.get("uid") in held:
            since, start = held.pop(row["uid"])
            if (milliseconds := min(time, END) - max(since, START)) > 0:
                cost = cost_of(start["request"], start["node"], milliseconds)
                costs[f"{row['queue']},{start['node']}"] += cost
                costs[f"(idle),{start['node']}"] -= cost
    assert not held
    return costs


def in_cents(cost):
    return Decimal(int(cost * 100 + Fraction(1, 2))) / 100


def main(rota, folder):
    def run(*words):
        return subprocess.check_output([rota, *words, "--data", "log"],
                                       cwd=folder, text=True, stderr=subprocess.DEVNULL)

    prices = [{"resource": name, "perHour": rate, "nodeSelector": {TYPE: only} if only else {}}
              for name, rate, only in PRICES]
    (folder / "prices.json").write_text(json.dumps({"currency": "USD", "prices": prices}))
    (folder / "queues.yaml").write_text(QUEUES)
    (folder / "month.yaml").write_text("\n---\n".join(map(json.dumps, manifests())))
    run("simulate", "month.yaml", "--queues", "queues.yaml", "--until", "100d", "--restart-at", "40d")
    expected = bill_from(map(json.loads, run("export").splitlines()))
    bill = json.loads(run("usage", "--month", "2026-02", "--by", "queue,instance-type", "--prices", "prices.json",
                          "--output", "json"), parse_float=Decimal)
    found = {row["name"]: row["cost"] for row in bill["rows"] if row["keys"]["instance-type"]}
    assert found == {name: in_cents(cost) for name, cost in expected.items()}, (found, expected)
    assert bill["total"]["cost"] == in_cents(sum(expected.values()))
    assert len(found) == 6 and bill["total"]["preemptedCost"] > 0 and bill["coverage"]["fraction"] == 1, bill


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
