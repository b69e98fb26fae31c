"""Expected information gain. Every ranking, plan and trial gets it from `expected_gain`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from oed.caching import remembered
from oed.design.following import near_enough
from oed.design.gaussian import Approximation, gaussian_gain
from oed.design.joint import Singly, own_gains_together
from oed.design.latent.gain import latent_gain
from oed.design.latent.source import LatentSource
from oed.design.look_ahead import gain_ahead
from oed.design.nested import Estimate, Nested, Progress
from oed.design.source import Source
from oed.design.weighting import Weighting
from oed.errors import require
from oed.inference.normal_fit import USABLE
from oed.model.designs import Designs
from oed.model.transitions import horizon
from oed.numerics import Array

People = int | Array
# The Gaussian approximation is used at once if its error is bounded by this share of the EIG, and
# by the second where nested Monte Carlo has too few draws.
TRUSTED, BETTER_THAN_A_BOUND = 0.03, 0.15
PROBED = 16


def expected_gain(
    source: Source,
    designs: Designs,
    people: People = 1,
    weighting: Weighting | None = None,
    *,
    among: Array | None = None,
    progress: Progress | None = None,
) -> Estimate:
    """Of showing each design, or each of those `among` them, once to so many people.

    Given a number of people for each design, it is the one EIG of all of them together.
    """
    if isinstance(source, LatentSource):
        require(not weighting, 'a study with arrays weights responses only as "predictive"')
        return latent_gain(source, designs if among is None else designs.take(among), people)
    if (grid := source.whole_grid()) and designs is source.study.designs:
        (scorer, belief), shown = grid, source.shown
        allowed = shown.allowed(designs) if shown.restricted else True
        gains = scorer.leading(belief, allowed, near_enough(source.study))
        return Estimate.of(gains, exact=True)
    if horizon(source.study):
        return _gain_ahead(
            source, designs if among is None else designs.take(among), people, weighting
        )
    index = np.arange(len(designs)) if among is None else among
    linear = None
    if not weighting and may_be_gaussian(source, designs) and _pays_for(source, designs):
        linear = gaussian_gain(source, designs if among is None else designs.take(among), people)
    if linear is None:
        return _nested_gain(source, designs, index, people, weighting, progress)
    found, rest = (
        Estimate.of(linear.eig.copy()),
        ~is_within(linear, BETTER_THAN_A_BOUND if source.rough else TRUSTED),
    )
    if not rest.any():
        return found
    some = index if rest.all() else index[rest]
    nested = _nested_gain(source, designs, some, people, None, progress)
    nested = _held_to(nested, Approximation(*(each[rest] for each in linear)))
    found.eig[rest], found.lower_bound[rest], found.lasting_error[rest] = nested[:3]
    return found._replace(exact=nested.exact and bool(rest.all()), quadratic=nested.quadratic)


def _pays_for(source: Source, designs: Designs) -> bool:
    """To screen a long list, the approximation is first tried on a few of its designs."""
    if not source.rough or len(designs) < 16 * PROBED:
        return True
    linear = gaussian_gain(source, designs.take(slice(0, None, len(designs) // PROBED)), 1)
    return linear is not None and is_within(linear, BETTER_THAN_A_BOUND).mean() > 0.5


def _gain_ahead(
    source: Source, designs: Designs, people: People, weighting: Weighting | None
) -> Estimate:
    require(not weighting, 'a study that looks ahead weights responses only as "predictive"')
    require(
        np.sum(people) == 1 or not source.study.unknowns.shared,
        "a study that looks ahead scores its designs for one participant. To plan for more, "
        "use `simulate`",
    )
    return Estimate.of(np.atleast_1d(np.dot(people, gain_ahead(source, designs))))


def may_be_gaussian(source: Source, designs: Designs) -> bool:
    """Whether the approximation is worth trying first. Exact sums are left as they are."""
    study = source.study
    return (
        source.stateless
        and not study.response_for(designs.row(0) if study.response_fields else {}).outcomes
        and all(r.has_mean and not r.outcomes for r, _ in study.by_response(designs))
        and not all(model.parameters.on_grid for model in study.models)
        and all(c.fit.misfit < USABLE for c in source.components() if c.probability > 1e-3)
    )


def is_within(linear: Approximation, share: float) -> Array:
    """An error matters less in a design that is far behind the best one."""
    sure = (linear.eig - linear.error).max()
    return linear.error <= share * np.maximum(linear.eig, 0.3 * sure) + 1e-12


def _held_to(nested: Estimate, linear: Approximation, where: Array | bool = True) -> Estimate:
    """Where the approximation's error is small, the truth lies within it, and is no mere bound."""
    close = where & (linear.error <= BETTER_THAN_A_BOUND * linear.eig)
    within = nested.eig.clip(linear.eig - linear.error, linear.eig + linear.error)
    eig = np.where(close, np.where(nested.lower_bound, linear.eig, within), nested.eig)
    return nested._replace(eig=eig, lower_bound=nested.lower_bound & ~close)


def _nested_gain(
    source: Source,
    designs: Designs,
    index: Array,
    people: People,
    weighting: Weighting | None,
    progress: Progress | None,
) -> Estimate:
    """By the chain rule: shared information counts once, and each person's own adds up."""

    gains = partial(_gains, source, designs, index, weighting)
    if not source.learns_personal:
        return gains(True, [people], progress)[0]
    if isinstance(people, int) and people == 1:
        return gains(False, [1], progress)[0]
    together = Estimate.of(np.zeros(len(index) if isinstance(people, int) else 1), exact=True)
    once = np.zeros(len(index))
    if isinstance(people, int):
        (one,) = gains(False, [1], None if source.learns_shared else progress)
        if source.learns_shared:
            together, (once, *_) = gains(True, [people, 1], progress)
    else:
        one = _one_person(source, designs, weighting, False)
        if source.learns_shared:
            (together,), once = (
                gains(True, [people], None),
                _one_person(source, designs, weighting, True).eig,
            )
    singly = Singly(one.eig, once, together.eig)
    found = own_gains_together(source, designs, index, people, weighting, singly)
    return Estimate(
        found.eig,
        found.lower_bound | together.lower_bound | (np.dot(people, one.lower_bound) > 0),
        together.lasting_error + np.dot(people, one.lasting_error),
        found.exact and together.exact and one.exact,
        found.quadratic or together.quadratic or one.quadratic,
    )


def _gains(
    source: Source,
    designs: Designs,
    index: Array,
    weighting: Weighting | None,
    shared: bool,
    sizes: Sequence[People],
    progress: Progress | None,
) -> list[Estimate]:
    """About the shared target or one person's whole one, for each number of people."""
    nested = Nested(source, source.shared() if shared else source.personal(), weighting)
    found = [nested.mixed(designs, n) for n in sizes if isinstance(n, np.ndarray)]
    if numbers := [n for n in sizes if isinstance(n, int)]:
        found += nested.each(designs, index, numbers, progress)
    return [
        estimate if weighting else _seconded(source, designs, index, n, shared, estimate, floor)
        for n, (estimate, floor) in zip(sizes, found, strict=True)
    ]


@remembered
def _one_person(
    source: Source, designs: Designs, weighting: Weighting | None, shared: bool
) -> Estimate:
    """A search among mixes asks for the same again and again."""
    return _gains(source, designs, np.arange(len(designs)), weighting, shared, [1], None)[0]


def _seconded(
    source: Source,
    designs: Designs,
    index: Array,
    people: People,
    shared: bool,
    nested: Estimate,
    floor: Array,
) -> Estimate:
    """With the Gaussian approximation where the draws resolve too little, or only noise."""
    faint, unresolved, noisy = nested.eig < floor, nested.lower_bound, np.count_nonzero(floor)
    if not (source.stateless and np.count_nonzero(faint | unresolved)):
        return nested
    discrete = any(response.outcomes for response, _ in source.study.by_response(designs))
    if discrete and not noisy and (people if isinstance(people, int) else people.sum()) == 1:
        return nested  # A Gaussian is no guide to a single choice.
    if source.rough and not noisy and source.target >= source.study.unknowns.basic:
        # Screening needs only the order, which holds until one draw is left.
        unresolved = unresolved & (nested.eig > 0.75 * np.log(len(source.personal())))
    if not source.marks and nested.eig.max() > 2 * floor[faint].max(initial=0):
        faint = faint & False  # Only the best design is wanted, and none of these can be it.
    # A choice's variance follows from its mean, so two Gaussians differ more than the models do.
    overstates = discrete and len(source.study.models) > 1
    rescued = unresolved & (not overstates)
    if not (doubtful := faint | rescued).any():
        return nested
    some = designs if isinstance(people, np.ndarray) else designs.take(index[doubtful])
    if (linear := gaussian_gain(source, some, people, shared_only=shared)) is None:
        return nested
    eig, lower_bound, before = nested.eig.copy(), unresolved.copy(), nested.eig[doubtful]
    # A linear fit is blind to what the target does to a spread.
    seen = faint[doubtful] & ((linear.eig > 0.01 * before) | ~linear.linked)
    found = np.where(
        seen, np.minimum(linear.eig, before if overstates else 2 * floor[doubtful]), before
    )
    # Of all distributions with these covariances and a normal target, the Gaussian tells least.
    first, *others = source.components()
    if not others and first.fit.misfit < USABLE:
        found = np.where(rescued[doubtful], np.maximum(found, linear.eig), found)
    bounds = Estimate.of(found)._replace(lower_bound=unresolved[doubtful])
    eig[doubtful], still, *_ = _held_to(bounds, linear, rescued[doubtful])
    lower_bound[doubtful] = still & linear.linked
    return nested._replace(eig=eig, lower_bound=lower_bound)
