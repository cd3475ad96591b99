"""Datasets: every decision of many games, as one Parquet table."""

from kreeda.datasets.making import Dataset, dataset

__all__ = ["Dataset", "dataset"]
