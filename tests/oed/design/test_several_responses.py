"""The EIG of a timed choice and the answers after it, against a plain sum over a fine grid."""

import itertools

import numpy as np
import pytest
from scipy import special, stats

import oed

LIMIT, CUTS, GAINS, INSIGHTS, STRENGTHS = 1.5, [-0.5, 0.7], [0.3, 1, 2], [0, 1.5], [0.2, 1.5]


def racers(x, gain):
    return [stats.lognorm(0.6, scale=np.exp(sign * gain * x / 2)) for sign in (-1, 0.3)]


def plain_masses(x, gain, insight):
    times, found = (np.arange(2000) + 0.5) * (LIMIT - 0.2) / 2000, []
    both = racers(x, gain)
    for sign, (winner, loser) in ((1, both), (-1, both[::-1])):
        masses = winner.pdf(times) * loser.sf(times) * (LIMIT - 0.2) / 2000
        ratings = np.diff(special.ndtr(np.array([-np.inf, *CUTS, np.inf]) - sign * insight * x))
        for rating, chance in enumerate(ratings, 1):
            bets = special.expit(insight * (rating - 2))
            found += [masses * chance * bets, masses * chance * (1 - bets)]
    return np.append(found, both[0].sf(LIMIT - 0.2) * both[1].sf(LIMIT - 0.2))


@pytest.mark.parametrize("learn", [None, ["insight"]])
def test_a_timed_choice_then_a_rating_then_a_bet(learn):
    @oed.model(per_person={"insight": INSIGHTS, "gain": GAINS})
    def judging(x, gain, insight):
        return {
            "seen": oed.Race(dict(zip(("yes", "no"), racers(x, gain), strict=True)), 0.2),
            "sure": lambda seen: oed.Ordered(np.where(seen == "yes", 1, -1) * insight * x, CUTS),
            "bet": lambda sure: oed.Binary("bet", logit=insight * (sure - 2)),
        }

    seen, bet = oed.Timed(oed.Choice(["yes", "no"]), LIMIT), oed.Choice(["pass", "bet"])
    response = oed.Several({"seen": seen, "sure": oed.Rating(1, 3), "bet": bet})
    study = oed.Study("judging", [judging], oed.grid(x=STRENGTHS), response, learn=learn)
    points = list(itertools.product(INSIGHTS, GAINS))
    tables = np.array([[plain_masses(x, gain, own) for own, gain in points] for x in STRENGTHS])
    cells = tables.reshape(2, 2 if learn else 6, -1, tables.shape[-1]).mean(2)
    plain = special.rel_entr(cells, cells.mean(1, keepdims=True)).sum(2).mean(1)
    found = {row["design"]["x"]: row["eig"] for row in study.rank()}
    assert [found[x] for x in STRENGTHS] == pytest.approx(plain, rel=5e-3)
