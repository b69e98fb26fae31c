"""Whose draws no longer suit the population, as it has turned out."""

from collections.abc import Sequence

import numpy as np

from oed.inference.marginal_likelihood import Likelihoods, MarginalLikelihood, log_likelihoods
from oed.inference.mixture import Mixture
from oed.inference.normal_fit import NormalFit
from oed.inference.population import Population
from oed.inference.site_fitting import outgrown
from oed.numerics import Array, logsumexp, normalised, safe_log

# With an effective sample size below this, a person's likelihood is too rough.
FEWEST_EFFECTIVE = 16
# A person who is less likely to follow a model is not drawn again for it.
UNLIKELY = 0.02
# In SDs of an old guide: how far two SDs of a new one may reach.
FURTHEST = 2.5
Guides = Sequence[Mixture | None]


def gone_stale(
    people: Sequence[Likelihoods],
    guides: Sequence[Guides],
    belief: Population,
    likely: Sequence[Array],
) -> Array:
    """[person, model], from each one's new guides and a few shared points of each model."""
    by_model = list(zip(*people, strict=True))
    found = np.transpose(list(map(_sites_outgrown, by_model, zip(*guides, strict=True))))
    if belief.study.unknowns.own_models:  # Under a model that isn't theirs, anybody lies far out.
        logs = np.transpose([logsumexp(each) for each in map(log_likelihoods, by_model, likely)])
        found &= normalised(logs + safe_log(belief.probabilities)) > UNLIKELY
    return found | [[_too_coarse(*each, likely)] for each in zip(people, guides, strict=True)]


def reaches_beyond(then: Mixture, now: Mixture) -> bool:
    """Of two guides' main components."""
    old = NormalFit(then.means[0], np.linalg.cholesky(then.covariances[0]))
    shift = np.linalg.norm(old.noise_at(now.means[0, :, None]))
    widest = np.linalg.norm(np.linalg.solve(old.root, np.linalg.cholesky(now.covariances[0])), 2)
    return bool(shift + 2 * widest > FURTHEST)


def _sites_outgrown(people: Sequence[MarginalLikelihood], guides: Guides) -> Array:
    found, parameters = np.zeros(len(people), dtype=bool), people[0].model.parameters
    rows = np.array(parameters.population_rows) + len(parameters.read)
    if sited := [
        (at, own.site, guide.means[0, rows], guide.covariances[0, rows[:, None], rows])
        for at, (own, guide) in enumerate(zip(people, guides, strict=True))
        if guide and own.site and not own.exact
    ]:
        places, sites, means, covariances = zip(*sited, strict=True)
        populations = NormalFit(np.array(means), np.linalg.cholesky(covariances))
        found[list(places)] = outgrown(sites, populations)
    return found


def _too_coarse(person: Likelihoods, guides: Guides, likely: Sequence[Array]) -> bool:
    """Whether draws that give the integral themselves lie too far apart, under every model."""
    coarse = []
    for own, points, guide in zip(person, likely, guides, strict=True):
        parameters = own.model.parameters
        if guide and (parameters.dependents or (parameters.populations and not own.site)):
            weights = normalised(own.joint(points, own.enough)[1])
            coarse.append(
                np.median((weights**2).sum(1)) * min(FEWEST_EFFECTIVE, own.enough / 4) > 1
            )
    return bool(coarse) and all(coarse)
