"""Exact grids for one person. What depends only on the study is computed once and shared."""

from functools import lru_cache

import numpy as np

from oed.caching import Memo, remembered
from oed.inference.likelihood import Answer, Trials
from oed.model.declaration import Declaration
from oed.model.models import Draws, Model
from oed.model.parameters import grid_of, values_of
from oed.model.responses import Response
from oed.model.spaces import Searched
from oed.numerics import Array, chunks

MOST_ROW_BYTES = 32 << 20


class Grid(Memo):
    def __init__(self, study: Declaration, model: Model) -> None:
        self.z, self.log_prior = grid_of(model.parameters.active)
        self.draws = Draws(values_of(model.parameters.active, self.z), self.log_prior.shape)
        self._log_personal = grid_of(model.parameters.personal)[1]

        self._study, self._model = study, model

        # Adaptive designs recur, within a person and between people. Only for a model without
        # memory is an answer's likelihood the same wherever it comes.
        self._room = MOST_ROW_BYTES // study.kinds_of_people // self.log_prior.nbytes
        self.log_likelihood = lru_cache(maxsize=min(4096, self._room))(self._log_likelihood)

    def _log_likelihood(self, answer: Answer) -> Array:
        study, table = self._study, self.table()
        usual = answer.about == study.about and answer.visit == 1
        if usual and table is not None and (at := study.designs.find(answer.key)) is not None:
            return table[int(answer.codes[0]), at]
        return Trials(study, [answer]).each(self._model, self.draws)[0]

    @remembered
    def table(self) -> Array | None:
        """Log likelihoods [outcome, design, point], where there is room for every answer's.

        Only a study that chooses by EIG calls its models for every design anyway.
        """
        study, model, draws = self._study, self._model, self.draws
        if not (
            study.policy_name in ("eig", "top") and has_one_table(study) and model.takes_arrays
        ):
            return None
        response, designs = study.response_for({}), study.designs
        codes = np.arange(len(response.outcomes), dtype=float).reshape(-1, 1, 1, 1)
        if len(codes) * len(designs) > self._room:
            return None
        table = np.empty((len(codes), len(designs), draws.size))
        for part in chunks(len(designs), len(codes) * draws.size):
            predictions = model.predictions(response, designs.take(part), draws)
            table[:, part] = predictions.log_prob(codes)[:, :, 0]
        return table

    def log_weights(self, log_shared: Array | None) -> Array:
        """From those of the shared values alone, or of the whole grid."""
        if log_shared is None or len(log_shared) == len(self.log_prior):
            return self.log_prior if log_shared is None else log_shared
        return np.add.outer(log_shared, self._log_personal).ravel()


def has_one_table(study: Declaration) -> bool:
    """Whether designs and outcomes are listed, with the same likelihoods on every trial."""
    response = study.response
    simple = isinstance(response, Response) and response.outcomes and len(response.items) == 1
    return bool(simple) and not (study.has_memory or isinstance(study.space, Searched))


@remembered
def grid(study: Declaration, model: Model) -> Grid:
    return Grid(study, model)
