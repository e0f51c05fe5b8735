"""usage: python -m benchmarks [JOB ...]"""

import sys
from importlib import import_module

import torch

from acton.process import tune_process
from benchmarks.measuring import NoBaseline

JOBS = {
    "train": "benchmarks.science:training",
    "unik": "benchmarks.science:unik",
    "encode": "benchmarks.science:encoding",
    "tokenize": "benchmarks.science:tokenizing",
    "live": "benchmarks.live:streaming",
    "live_models": "benchmarks.live:other_models",
    "lexicons": "benchmarks.science:lexicons",
    "metrics": "benchmarks.science:metrics",
    "start": "benchmarks.features:starting",
    "features": "benchmarks.features:features",
    "earlier": "benchmarks.earlier:against_earlier",
    "long_recording": "benchmarks.files:long_recording",
    "many_files": "benchmarks.files:many_files",
    "many_arrays": "benchmarks.files:many_arrays",
    "composing": "benchmarks.composing:composing",
    "retargeting": "benchmarks.retargeting:retargeting",
    "search": "benchmarks.searching:searching",
    "count": "benchmarks.counting:counting",
    "tagging": "benchmarks.tagging:tagging",
    "report": "benchmarks.reporting:reporting",
    "video": "benchmarks.videos:speed",
    "video_copies": "benchmarks.videos:copies",
    "video_cameras": "benchmarks.videos:cameras",
    "sweep": "benchmarks.sweeps:overhead",
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(JOBS):
        sys.exit(f"{', '.join(unknown)}: the jobs are {', '.join(JOBS)}.")
    tune_process()
    gpu = f", {torch.cuda.get_device_name()}" if torch.cuda.is_available() else ""
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads{gpu}")
    for job in sys.argv[1:] or JOBS:
        module, _, function = JOBS[job].partition(":")
        try:
            for line in getattr(import_module(module), function)():
                print(f"{job}: {line}", flush=True)
        except NoBaseline as reason:
            print(f"{job}: skipped, {reason}")
