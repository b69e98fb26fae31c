"""Many people with few yes-or-no answers each, and their likelihood by plain quadrature."""

import inspect

import numpy as np
from scipy import special, stats

import oed

DESIGNS = 30


def lapsing(logit):
    return 0.01 + 0.98 * special.expit(logit)


def threshold(x, a, b):
    return lapsing(3 * np.exp(0.9 * b) * (x - a))


def biased(x, y, a, b, c):
    return lapsing(2 * np.exp(0.7 * b) * (x - a + y * c))


def weighted(v, w, x, y, a, b, c, d, e):
    return lapsing(a + b * x + c * y + d * v + e * w)


def scaled(v, w, x, y, a, b, c, d, e, f, g, h):
    """The scale h trades off against all the others, which makes a long, curved ridge."""
    return lapsing(np.exp(h / 2) * (a + b * x + c * y + d * v + e * w + f * x * y + g * v * w))


class ShortSessions:
    """`people` are [parameter, person], by default from a population that the seed chooses."""

    def __init__(self, chance, seed, count=400, trials=8, correlated=True, people=None):
        rng, names = np.random.default_rng(seed), list(inspect.signature(chance).parameters)
        fields, names = [n for n in names if n >= "v"], [n for n in names if n < "v"]
        self._chance, self._x = chance, rng.uniform(-1.5, 1.5, (len(fields), DESIGNS))
        if people is None:
            root = np.linalg.cholesky(0.3 * correlated + np.eye(len(names)) * 0.7)
            centres, spreads = rng.uniform([[-0.5], [0.15]], [[0.5], [0.7]], (2, len(names)))
            people = centres[:, None] + spreads[:, None] * root @ rng.normal(
                size=(len(root), count)
            )
        shown = rng.integers(DESIGNS, size=(people.shape[1], trials))
        yes = rng.random(shown.shape) < chance(*self._x[:, shown], *people[..., None])
        self._counts = np.zeros((len(shown), 2 * DESIGNS), "f4")
        np.add.at(self._counts, (np.arange(len(shown))[:, None], shown + DESIGNS * ~yes), 1)
        designs = [dict(zip(fields, x, strict=True)) for x in self._x.T.tolist()]
        self.rows = [
            (person, designs[at], "yes" if yes[person, trial] else "no")
            for (person, trial), at in np.ndenumerate(shown)
        ]

        def predict(**values):
            return oed.Binary("yes", chance(**values))

        predict.__signature__ = inspect.signature(chance)
        priors = dict.fromkeys(names, stats.norm() if correlated else oed.population(stats.norm()))
        model = oed.model(predict, per_person=oed.population(priors) if correlated else priors)
        self.study = oed.Study("short", [model], designs, oed.Choice(["yes", "no"]))
        self.populations = self.study.models[0].parameters.populations

    def log_likelihood(self, z, nodes=4096, seed=0):
        """At shared points, by Sobol nodes in each population itself."""
        means, root = self.populations.normal(z, [{}])
        half = special.ndtri(stats.qmc.Sobol(len(root), rng=seed).random(nodes // 2)).T
        noise, logs = np.hstack([half, -half]), []
        noise = np.linalg.solve(np.linalg.cholesky(noise @ noise.T / nodes), noise)
        for mean, own in zip(means.T, root.transpose(2, 0, 1), strict=True):
            p = self._chance(*self._x[..., None].astype("f4"), *(mean.T + own @ noise).astype("f4"))
            each = np.exp(self._counts @ np.log(np.vstack([p, 1 - p]))).mean(1)
            logs.append(np.log(each).sum(dtype=float))
        return np.array(logs)

    def values(self, z):
        return np.array(list(self.populations.learned(z).values()))
