"""Hidden groups: which sites, assistants or batches behave alike, and which do not."""

from oed.groups.compression import compress
from oed.groups.counts import Counts
from oed.groups.live.comparison import compare
from oed.groups.partitions import count_partitions, list_partitions, sample_partitions
from oed.groups.planning import recovery, two_group_map
from oed.groups.posterior import find
from oed.groups.prior import Prior

__all__ = [
    "Counts",
    "Prior",
    "compare",
    "compress",
    "count_partitions",
    "find",
    "list_partitions",
    "recovery",
    "sample_partitions",
    "two_group_map",
]
