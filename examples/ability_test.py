"""How large is someone's vocabulary? An adaptive test from a bank of calibrated items."""

from scipy import stats

import oed
from oed import Array

# A word, its synonym, two foils, and the item's difficulty and discrimination. The numbers are
# made up: a real bank takes them from a calibration sample.
BANK = [
    ("rapid", "fast", "loud", "heavy", -2.5, 1.2),
    ("conceal", "hide", "agree", "freeze", -1.8, 1.6),
    ("reluctant", "unwilling", "shiny", "trusting", -1.2, 1.9),
    ("candid", "frank", "sweet", "pale", -0.6, 1.4),
    ("frugal", "thrifty", "fertile", "brittle", -0.2, 2.1),
    ("placate", "soothe", "display", "locate", 0.2, 1.7),
    ("ephemeral", "fleeting", "heavenly", "dainty", 0.6, 2.2),
    ("laconic", "terse", "milky", "tearful", 1.1, 1.8),
    ("obdurate", "stubborn", "lasting", "hidden", 1.5, 1.5),
    ("pellucid", "clear", "furry", "warlike", 2.0, 2.0),
    ("nugatory", "worthless", "chewy", "hostile", 2.6, 1.6),
]
FIELDS = ("word", "synonym", "foil1", "foil2", "difficulty", "discrimination")


@oed.model(per_person={"ability": stats.norm(0, 1)})
def item_response(difficulty: float, discrimination: float, ability: Array) -> oed.Prediction:
    # Whoever does not know the word still picks its synonym one time in three.
    knows = stats.logistic.cdf(discrimination * (ability - difficulty))
    return oed.Binary("correct", knows + (1 - knows) / 3)


study = oed.Study(
    name="ability-test",
    title="What does the word mean?",
    models=[item_response],
    designs=[dict(zip(FIELDS, item, strict=True)) for item in BANK],
    # It is marked on the server, so the browser never learns which option is right.
    response=oed.Scored(
        oed.Choice(
            {"a": "{synonym}", "b": "{foil1}", "c": "{foil2}"},
            prompt="Which is closest in meaning to “{word}”?",
            shuffle=True,  # Otherwise the synonym would always come first.
        ),
        key="synonym",
    ),
    trials=8,
    max_repeats=1,  # A second answer to the same word would be no new evidence.
    person_stop=oed.Stop(precision={"ability": 0.6}),
)
