"""What is known of one person during their session. `own_particles.py` has the usual kind."""

from collections.abc import Sequence

from oed.design.latent.source import LatentSource
from oed.design.policy import Shown
from oed.design.source import Source
from oed.inference.belief import Belief
from oed.inference.latent.knowledge import Knowledge
from oed.inference.likelihood import Answer
from oed.inference.predictive_prior import PredictivePrior
from oed.model.declaration import Declaration


class OwnBelief:
    def __init__(self, study: Declaration, answers: Sequence[Answer]) -> None:
        self.study = study
        # The answers that it holds, and the trials since then that were no evidence.
        self.answers, self.unscored = list(answers), list[Answer]()

    def take(self, given: Answer) -> bool:
        """Learn from an answer, unless it is impossible."""
        raise NotImplementedError

    def hear(self, given: Answer, held: bool) -> None:
        """The same where nothing can be refused. The start may have `held` the answer already."""
        raise NotImplementedError

    def live_through(self, given: Answer) -> None:
        """Move the models' states by a trial that is no evidence."""

    def posterior(self) -> Belief:
        raise NotImplementedError

    def source(self, shown: Shown, seed: tuple[int, ...]) -> Source:
        """For scoring the next design."""
        raise NotImplementedError

    def dumps(self) -> bytes:
        """Whatever saves a replay of its answers."""
        return b""


class OwnNormal(OwnBelief):
    """In a study with arrays. Answers are fitted all at once, so a replay calls no model."""

    def __init__(self, study: Declaration, start: PredictivePrior) -> None:
        super().__init__(study, ())
        self._knowledge = Knowledge(study, start)

    def take(self, given: Answer) -> bool:
        if possible := self._knowledge.allows(given):
            self.answers.append(given)
        return possible

    def hear(self, given: Answer, held: bool) -> None:
        self._knowledge.held += held
        self.answers.append(given)

    def posterior(self) -> Belief:
        return self._knowledge.belief(self.answers)

    def source(self, shown: Shown, seed: tuple[int, ...]) -> Source:
        return LatentSource.of_person(self.study, self._knowledge.after(self.answers), shown, seed)
