"""The cavity distribution: a predictive prior without one person's own answers.

Their answers multiplied the shared unknowns' density by their marginal likelihood. Taking the same
answers in once more shows that factor, as the ratio of after to before, and it is divided out
(Minka 2001). That is exact for the models' probabilities and on grids; elsewhere the ratio is
that of two normal fits.
"""

from collections.abc import Sequence

import numpy as np

from oed.design.own_particles import OwnParticles
from oed.inference.likelihood import Answer, in_full
from oed.inference.mixture import Mixture
from oed.inference.normal_fit import NormalFit
from oed.inference.predictive_prior import FITTED_DRAWS, PredictivePrior
from oed.inference.smc import Particles
from oed.model.declaration import Declaration
from oed.model.parameters import grid_size
from oed.numerics import Array, logsumexp, normal_points, normalised, stream, systematic


def cavity(
    study: Declaration, start: PredictivePrior, held: Sequence[Answer], seed: int
) -> PredictivePrior:
    """For models whose per-person priors read nothing that is shared."""
    person = OwnParticles(study, start.given(study), seed)
    before = list(person.particles)
    for *unscored, given in (in_full([each]) for each in held):
        for each in unscored:
            person.live_through(each)
        person.hear(given)
    priors, log_masses = list(start.priors), np.full(len(before), -np.inf)
    for index, (first, last) in enumerate(zip(before, person.particles, strict=True)):
        if last.log_evidence == -np.inf:
            continue
        prior, shared = priors[index], study.models[index].parameters.read
        log_masses[index] = 2 * first.log_evidence - last.log_evidence
        if isinstance(prior, Mixture):
            priors[index], log_mass = _divided(prior, first, last, len(shared), seed)
            log_masses[index] += log_mass
        elif prior is not None:
            cells = int(grid_size(shared))
            old, new = (logsumexp(each.log_weights.reshape(cells, -1)) for each in (first, last))
            logs = np.subtract(2 * old, new, out=np.full(cells, -np.inf), where=new > -np.inf)
            log_masses[index] = logsumexp(logs)
            priors[index] = logs - log_masses[index]
    return start._replace(probabilities=normalised(log_masses), priors=priors)


def _divided(
    prior: Mixture, first: Particles, last: Particles, shared: int, seed: int
) -> tuple[Mixture, float]:
    """The prior over the ratio, and the log of its integral."""
    rng = stream(seed)
    z = prior.transform(normal_points(len(first.z) + 1, FITTED_DRAWS, rng))

    def log_density(particles: Particles) -> Array:
        fit = NormalFit.of(particles.z[:shared], particles.weights, None)
        return fit.log_density(np.linalg.solve(fit.root, z[:shared] - fit.mean[:, None]))

    logs = log_density(first) - log_density(last)
    points = z[:, systematic(normalised(logs), FITTED_DRAWS, rng.random())]
    return Mixture.fit(points, count=3, rounds=12), float(logsumexp(logs) - np.log(len(logs)))
