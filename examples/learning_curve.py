"""How the default tokenizer's quality depends on K, and on the minutes of motion that it is fitted on.

    python examples/learning_curve.py CORPUS... --out curve

writes curve.csv and curve.png. Each corpus needs labels, and its test split is never scored: each third of the
training performers is held out in turn. The tokenizer is fitted on a random share of the others' recordings. Its
actons are then given labels from all of those recordings, so that every share is scored on the same frames.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import acton
from acton.corpora.holdout import VALIDATION_FOLDS
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import NO_LEXICON, ScoreConfig, score_fold

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
SIZES = (10, 20, 30, 50, 100, 150, 300)


def measure(corpus: acton.Corpus) -> Iterator[dict[str, object]]:
    for turn in range(VALIDATION_FOLDS):
        fold = split_corpus(corpus, turn).folds[0]
        order = np.random.default_rng(turn).permutation(len(fold.train))
        for share in SHARES:
            takes = [fold.train[index] for index in order[: math.ceil(share * len(order))]]
            seconds = sum(take.recording.frames / take.recording.fps for take in takes)
            sizes = [size for size in SIZES if size <= seconds]
            if not sizes:
                continue
            chosen = corpus[[take.name for take in takes]]
            scores, _ = score_fold(acton.Tokenizer.fit(chosen, sizes=sizes, seed=turn), fold, ScoreConfig())
            for size in sizes:
                found = {metric: values[size] for metric, values in scores.items() if NO_LEXICON not in values}
                yield {"corpus": corpus.name, "share": share, "k": size, "minutes": seconds / 60, **found}


def means(rows: pd.DataFrame) -> pd.DataFrame:
    """Over the folds, where every fold had enough motion for that K."""
    groups = rows.groupby(["corpus", "share", "k"], sort=False)
    table = groups.mean().assign(transfer_deviation=groups["transfer"].std())
    return table[groups.size() == VALIDATION_FOLDS].reset_index()


def plot(table: pd.DataFrame, path: Path) -> None:
    corpora = table.groupby("corpus", sort=False)
    figure = Figure(figsize=(3.6 * len(corpora), 3.2), layout="constrained")
    for axes, (name, rows) in zip(figure.subplots(1, len(corpora), squeeze=False)[0], corpora, strict=True):
        for share, curve in rows.groupby("share"):
            label = f"{curve['minutes'].iloc[0]:.1f} min"
            axes.plot(curve["k"], curve["transfer"], "o-", color=f"C{SHARES.index(share)}", markersize=3, label=label)
        axes.set(title=name, xlabel="K", ylabel="transfer", xscale="log")
        axes.set_xticks(SIZES, map(str, SIZES))
        axes.minorticks_off()
        axes.legend(title="Fitted on", fontsize="small", frameon=False, reverse=True)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", metavar="CORPUS")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    table = means(pd.DataFrame(row for name in arguments.corpora for row in measure(acton.load_corpus(name))))
    table.round(3).to_csv(f"{arguments.out}.csv", index=False)
    plot(table, Path(f"{arguments.out}.png"))


if __name__ == "__main__":
    main()
