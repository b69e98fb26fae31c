"""Where EIG gets its posterior draws: the study's posterior for newcomers, or one person's own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from oed.caching import Memo, cached
from oed.design.draws import PosteriorDraws
from oed.design.grid_scorer import GridScorer
from oed.design.policy import Shown
from oed.inference.normal_fit import NormalFit
from oed.model.declaration import Declaration
from oed.model.models import Model
from oed.model.parameters import Values
from oed.numerics import Array, Generator, stream


class Component(NamedTuple):
    """One model's posterior, as a function of standard normal noise."""

    model: Model
    probability: float
    # Of the coordinates that everyone shares. Each person adds so many of their own.
    fit: NormalFit
    own: int
    # The unknowns' values, from the shared coordinates followed by one person's noise.
    values: Callable[[Array], Values]


class Source(Memo):
    """Designs that are scored from one source meet the same random numbers."""

    study: Declaration
    # The names of what is to be learned, and whether some of it is shared, or each person's own.
    target: frozenset[str]
    learns_shared: bool
    learns_personal: bool
    seed: tuple[int, ...]
    # How many outcomes to sample, where they are sampled; and up to how many combinations of
    # listed values a sum is exact.
    size: int
    allowance: float
    # The gap between quadrature nodes, in SDs of the noise, and the points that measure a slope.
    spacing: float
    slope_points: int
    # Whether anybody reads the marks on lower bounds, and whether the designs are only screened.
    marks: bool
    rough: bool = False
    # Whether a prediction follows from the parameters alone, as `components` assumes.
    stateless: bool = True

    @cached
    def shown(self) -> Shown:
        """The trials before those that are scored."""
        return Shown(self.study)

    @cached
    def rng(self) -> Generator:
        return stream(*self.seed)

    def screening(self) -> "Source":
        """With fewer draws, to sort out many designs."""
        return self

    @property
    def has_shared_nuisance(self) -> bool:
        unknowns = self.study.unknowns
        return not self.target >= unknowns.shared & unknowns.basic

    def personal(self) -> PosteriorDraws:
        """Of everything that bears on one person's response."""
        raise NotImplementedError

    def shared(self) -> PosteriorDraws:
        """Of what everyone shares, with per-person parameters integrated out."""
        raise NotImplementedError

    def components(self) -> Sequence[Component]:
        raise NotImplementedError

    def whole_grid(self) -> tuple[GridScorer, Array] | None:
        """The fast case: every design's table on an exact grid, and the grid's weights."""
        return None
