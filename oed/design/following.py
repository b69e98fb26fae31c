"""When a person's later trials move on to a snapshot that holds what others have answered since."""

from typing import NamedTuple

import numpy as np

from oed.caching import remembered
from oed.design.policy import Options
from oed.model.declaration import Declaration

# People who share a snapshot would all get its best design, so each draws among those this near it.
NEAR_BEST = 0.8
# With a shared array they draw among at least so many, of those with this share of the best EIG.
FEWEST, WORTH_ASKING = 4, 0.2
# Dividing a person out of a posterior is stable where at most this share of its answers are theirs.
MOST_OWN = 0.25


class Holding(NamedTuple):
    """How many answers a snapshot holds: in all, and of one person."""

    responses: int
    own: int


@remembered
def follows_others(study: Declaration) -> bool:
    """Whether others' answers change what is best to ask of someone who is under way."""
    unknowns = study.unknowns
    if study.trials == 1 or study.policy_name not in ("eig", "top"):
        return False
    if unknowns.has_arrays:
        return unknowns.pools_answers
    # In a hierarchy, a person's answers cannot be told from the prior that they helped to shape.
    apart = unknowns.own_models or any(model.parameters.dependents for model in study.models)
    return unknowns.learns_shared and not (unknowns.learns_personal or apart)


def replays(study: Declaration) -> bool:
    """Whether a new snapshot means taking all of a person's answers in again."""
    return bool(study.unknowns.personal) and not study.unknowns.has_arrays


def may_move_on(study: Declaration, answered: int) -> bool:
    """Replaying only after 1, 2, 4, 8... answers keeps a session's cost linear in its length."""
    return follows_others(study) and not (replays(study) and answered & (answered - 1))


def moves_on(study: Declaration, current: Holding, latest: Holding) -> bool:
    news = latest.responses - latest.own != current.responses - current.own
    if replays(study):
        return news and latest.own <= MOST_OWN * latest.responses
    # Once it holds some of theirs, a newer one also saves replaying the others.
    return news or 0 < current.own < latest.own


def near_enough(study: Declaration) -> float:
    """The least share of the best EIG that a chosen design may have, in a study without arrays."""
    crowded = follows_others(study) and study.policy_name != "top"
    return study.rules.near_best or (NEAR_BEST if crowded else 1)


def among_others(study: Declaration, best: Options) -> Options:
    if study.policy_name == "top" or study.rules.near_best or best.gains is None:
        return best
    least = NEAR_BEST * best.gains.max()
    if study.unknowns.pools_answers:  # One pair can be far ahead, and be settled by a few answers.
        least = max(min(least, np.sort(best.gains)[-FEWEST:][0]), WORTH_ASKING * best.gains.max())
    return best._replace(rows=np.flatnonzero(best.gains >= least))
