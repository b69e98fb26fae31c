"""Random linear studies whose people come from a correlated population, with covariates.

Given the spreads and correlations, all else is normal and is integrated in closed form. Those few
are summed over a quasi-random sample of their prior.
"""

from itertools import combinations

import numpy as np
from scipy import special, stats

import oed
from tests.oed.generated.case import Case, function_of, pick

COVARIATES = {"age": range(20, 61), "group": ["control", "patient"]}
AGE_SD = np.std(COVARIATES["age"])


def coded(facts, by):
    """1, and each covariate with mean 0 and SD 1 over the values expected."""
    codes = {"age": (facts["age"] - 40) / AGE_SD, "group": 2 * (facts["group"] == "patient") - 1}
    return np.array([1, *(codes[name] for name in by)])


def scatter(size):
    """Spreads, correlations and their log prior weights. LKJ(2) weights by the determinant."""
    pairs = list(combinations(range(size), 2))
    # For three parameters, an eighth as many would be off by tenths of an SD.
    points = stats.qmc.Sobol(size + len(pairs), rng=0).random_base2(16 if size > 2 else 13)
    correlations = np.tile(np.eye(size), (len(points), 1, 1))
    for column, (i, j) in enumerate(pairs, size):
        correlations[:, i, j] = correlations[:, j, i] = 2 * points[:, column] - 1
    valid = np.linalg.eigvalsh(correlations)[:, 0] > 0
    weights = np.linalg.det(correlations[valid])
    return (
        0.004 + 0.996 * points[valid, :size],
        correlations[valid],
        np.log(weights / weights.sum()),
    )


class Truth:
    """The fixed effects are each parameter's centre and effects, and then a shared `tilt`."""

    def __init__(self, loadings, slopes, by, noise, people):
        self.loadings, self.slopes, self.by, self.noise = loadings, slopes, by, noise
        self.spreads, self.correlations, logs = scatter(size := loadings.shape[1])
        self.scatter = self.correlations * self.spreads[:, :, None] * self.spreads[:, None]
        variances = np.full((len(logs), size, 1 + len(by)), 0.5**2)
        variances[:, :, 0] = 1 - self.spreads**2
        variances = np.c_[variances.reshape(len(logs), -1), np.ones(len(logs))]
        precision = np.eye(variances.shape[1]) / variances[:, None]
        pull, logs = np.zeros(variances.shape), logs - np.log(variances).sum(1) / 2
        for facts, xs, y in people:
            terms, own = self.terms(facts, xs)
            inverse = np.linalg.inv(own)
            precision, pull = precision + terms.T @ inverse @ terms, pull + inverse @ y @ terms
            logs -= (inverse @ y @ y + np.linalg.slogdet(2 * np.pi * own)[1]) / 2
        self.covariance = np.linalg.inv(precision)
        self.mean = (self.covariance @ pull[..., None])[..., 0]
        logs += ((self.mean * pull).sum(1) - np.linalg.slogdet(precision)[1]) / 2
        self.log_evidence, self.weights = special.logsumexp(logs), special.softmax(logs)

    def terms(self, facts, xs):
        """The answers' loadings on the fixed effects, and their covariance given those."""
        rows = self.loadings[xs]
        own = rows @ self.scatter @ rows.T + self.noise**2 * np.eye(len(xs))
        return np.c_[np.kron(rows, coded(facts, self.by)), self.slopes[xs]], own

    def moments(self, values, variances=0):
        mean = self.weights @ values
        return mean, np.sqrt(self.weights @ ((values - mean) ** 2 + variances))

    def fixed(self, row, scale):
        return self.moments(scale * self.mean[:, row], scale**2 * self.covariance[:, row, row])

    def worth(self, facts):
        """One answer's information about everything: its entropy, less that of the noise."""
        found = []
        for x in range(len(self.loadings)):
            (terms,), own = self.terms(facts, [x])
            means, sds = self.mean @ terms, np.sqrt(self.covariance @ terms @ terms + own[:, 0, 0])
            centre, sd = self.moments(means, sds**2)
            y, step = np.linspace(centre - 9 * sd, centre + 9 * sd, 150, retstep=True)
            density = stats.norm.pdf(y[:, None], means, sds) @ self.weights
            found.append(special.entr(density).sum() * step - stats.norm(0, self.noise).entropy())
        return np.array(found), np.full(len(found), 0.003)


def generate(seed):
    rng = np.random.default_rng([7, seed])
    size, designs, noise = pick(rng, 1, 2, 2, 3), int(rng.integers(3, 7)), pick(rng, 0.3, 0.6, 1.5)
    by = pick(rng, [], ["group"], ["age"], ["age", "group"])
    names, scales = [f"p{i}" for i in range(size)], np.exp(rng.uniform(-2, 2, size))
    loadings = rng.normal(size=(designs, size))
    slopes = rng.normal(size=designs) * (shared := rng.random() < 0.25)

    def predict(x, tilt=0, **own):
        x = np.asarray(x).astype(int)
        parts = (loadings[x, i] * own[name] / scales[i] for i, name in enumerate(names))
        return sum(parts) + slopes[x] * tilt

    priors = {name: stats.norm(0, scale) for name, scale in zip(names, scales, strict=True)}
    model = oed.model(
        function_of(["x", *names, *["tilt"] * shared], predict),
        shared={"tilt": stats.norm()} if shared else None,
        per_person=oed.population(priors, by=by),
        noise=noise,
        name="m",
    )
    space = oed.grid(x=range(designs))
    study = oed.Study("people", [model], space, oed.Number(), trials=4, covariates=COVARIATES)
    subjects = [study.simulated(seed=n, truth_seed=seed) for n in range(pick(rng, 3, 12, 25))]
    records, people = [], []
    for name, subject in enumerate(subjects):
        xs = rng.integers(designs, size=pick(rng, 1, 4)).tolist()
        records += [subject.record(str(name), {"x": x}) for x in xs]
        people.append((subject.covariates, xs, np.array([r.response for r in records[-len(xs) :]])))
    truth, facts = Truth(loadings, slopes, by, noise, people), study.covariates.random(rng)
    description = f"populations {seed}: {size} by {by}, {len(people)} people, shared {shared}"
    case = Case(study.given(facts), records, 1, [], [], description)
    case.ranked = case.asked = truth.worth(facts)
    case.planned = truth.worth(study.covariates.typical())
    case.log_evidence["m"], moments = truth.log_evidence, {}
    for i, (name, scale) in enumerate(zip(names, scales, strict=True)):
        moments[f"{name}.median"] = truth.fixed(row := i * (1 + len(by)), scale)
        moments[f"{name}.spread"] = truth.moments(truth.spreads[:, i])
        for offset, covariate in enumerate(by, 1):
            unit = {"age": 1 / AGE_SD, "group": 2}[covariate]
            moments[f"{name}.effect[{covariate}]"] = truth.fixed(row + offset, scale * unit)
    for i, j in combinations(range(size), 2):
        moments[f"correlation[p{i},p{j}]"] = truth.moments(truth.correlations[:, i, j])
    moments |= {"tilt": truth.fixed(-1, 1)} if shared else {}
    case.moments = {("m", name): pair for name, pair in moments.items()}
    return case
