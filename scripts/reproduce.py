"""Reproduce both papers' experiments with the product's code: reproduce.py DATA."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from papers.apidq import run_london_experiment, run_orl_experiment
from papers.dataset import load_dataset
from papers.qceb import run_yale_experiments
from papers.tables import Table

from eigenblock.app.cli.output import format_table, print_line, print_lines
from eigenblock.core.errors import EigenblockError
from eigenblock.core.methods.paper import PaperMethod
from eigenblock.core.pipeline import Pipeline

DATASET_NAMES = ("yale", "orl", "london")


def run_experiments(directory: Path, dataset_names: Sequence[str], seed: int) -> Iterator[Table]:
    pipeline = Pipeline()
    if "yale" in dataset_names:
        images = load_dataset(directory / "yale", pipeline)
        yield from run_yale_experiments(images, PaperMethod(), np.random.default_rng(seed))
    if "orl" in dataset_names:
        yield run_orl_experiment(load_dataset(directory / "orl", pipeline))
    if "london" in dataset_names:
        yield run_london_experiment(load_dataset(directory / "london", pipeline))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="contains yale/, orl/ and london/, each with a subdirectory per person")
    parser.add_argument("--only", choices=DATASET_NAMES, action="append", help="run one data set; may be repeated")
    parser.add_argument("--seed", type=int, default=0, help="random seed for the occluded regions")
    options = parser.parse_args()
    directory = options.data / "test" if (options.data / "test").is_dir() else options.data
    try:
        for title, headers, rows in run_experiments(directory, options.only or DATASET_NAMES, options.seed):
            print_line(title)
            print_lines(format_table(headers, rows, right_aligned=headers[1:]))
            print_line("")
    except EigenblockError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
