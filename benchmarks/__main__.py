"""Run every benchmark, each in a process of its own, for the tables of docs/performance.md."""

import subprocess
import sys

for name in ("kernel", "graph", "kernel_scale", "graph_scale"):
    print(f"\nbenchmarks.{name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
