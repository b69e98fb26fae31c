"""What stays the same until the particles move. In a large study, hundreds of people long."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from oed.caching import Memo, remembered
from oed.inference.marginal_likelihood import MarginalLikelihood, log_likelihoods
from oed.model.declaration import Declaration
from oed.model.models import Model
from oed.numerics import Array, along_a_curve

MOST_BYTES = 8 << 20


class AtParticles(Memo):
    def __init__(self, model: Model, z: Array) -> None:
        self.z, self._rows = z, model.parameters.read_rows or [0]
        self._logs = WeakKeyDictionary[MarginalLikelihood, Array]()

    @remembered
    def order(self, on_grid: bool) -> Array:
        """Evenly spaced picks in this order are stratified. A grid is in such an order already."""
        count = self.z.shape[1]
        return (
            np.arange(count)
            if on_grid
            else along_a_curve(self.z[self._rows], np.full(count, 1 / count))
        )

    def logs(self, person: MarginalLikelihood, soon: Iterable[MarginalLikelihood] = ()) -> Array:
        """People with the same answers have the same likelihood. Those who come `soon` are
        computed with this one, if no model need be called for them.
        """
        if (found := self._logs.get(person)) is None:
            people = [*{person: None, **{o: None for o in soon if o.site and o not in self._logs}}]
            logs = log_likelihoods(people, self.z)
            if len(self._logs) * logs[0].nbytes >= MOST_BYTES:
                self._logs.clear()
            self._logs.update(zip(people, logs, strict=True))
            return logs[0]
        return found


def at_particles(person: MarginalLikelihood, z: Array) -> AtParticles:
    """Only each model's latest is kept."""
    latest, model = _latest(person.study.for_everyone), person.model
    if (found := latest.get(model.origin)) is None or found.z is not z:
        found = latest[model.origin] = AtParticles(model, z)
    return found


@remembered
def _latest(study: Declaration) -> dict[Model, AtParticles]:
    return {}
