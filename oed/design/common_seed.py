"""Where people may share their random numbers, and so the work for their first answers."""

from oed.caching import remembered
from oed.design.choosing import MOST_SCREENED
from oed.design.following import follows_others
from oed.model.declaration import Declaration
from oed.model.responses import Response

# A start that rests on so many whole sessions serves until the answers have grown by this factor.
SETTLED, GROWTH = 50, 1.5


@remembered
def takes_a_common_seed(study: Declaration) -> bool:
    """Whether a person's seed is only Monte Carlo noise, and their answers often match another's.

    Elsewhere it also varies what people see: among designs that tie, over the elements of a shared
    parameter, or by the policy's own chance.
    """
    rules, models = study.rules, study.models
    by_gain_alone = study.policy_name in ("eig", "top") and not (
        study.random_share or rules.near_best or rules.max_exposure or follows_others(study)
    )
    return bool(
        by_gain_alone
        and isinstance(study.response, Response)
        and study.response.outcomes
        and len(study.designs) <= MOST_SCREENED
        and not (study.has_memory or any(model.parameters.read for model in models))
        and all(any(model.takes(field) for model in models) for field in study.fields)
    )


def start_still_serves(study: Declaration, then: int, now: int) -> bool:
    """Whether to go on with a start that was learned from fewer answers than there are now.

    Only people with one start can share trials, and a few more answers hardly change it.
    """
    return takes_a_common_seed(study) and SETTLED * study.trials <= then <= now < GROWTH * then
