"""Do listeners reason about the speaker? A reference game, after Frank and Goodman (2012)."""

from itertools import combinations_with_replacement

import oed
from oed import condition, factor, infer, sample

THINGS = ["blue square", "blue circle", "green square", "green circle"]
PLACES = ["left", "middle", "right"]
DESIGNS = [
    {**dict(zip(PLACES, scene, strict=True)), "word": word}
    for scene in combinations_with_replacement(THINGS, 3)
    for word in ["blue", "green", "square", "circle"]
    if sum(word in thing for thing in scene) >= 2  # Else nothing is left to infer.
]
TITLE = "Which one do they mean?"
PROMPT = "Someone may use one word to point to one of these. They say “{word}”. Which is it?"
RESPONSE = oed.Choice({"left": "{left}", "middle": "{middle}", "right": "{right}"}, PROMPT)
SLIPS = 0.05  # Without a few random clicks, one slip would rule out both models.


def listener(scene: dict[str, str], word: str) -> str:
    place: str = sample([place for place in scene if word in scene[place]])
    return place


def speaker(scene: dict[str, str], place: str, alpha: float) -> str:
    # Of the true words, prefer the one that leads a literal listener to the right thing.
    word: str = sample(scene[place].split())
    factor(alpha * infer(listener, scene, word).log_probability(place))
    return word


@oed.program
def literal(left: str, middle: str, right: str, word: str) -> oed.Prediction:
    place = listener({"left": left, "middle": middle, "right": right}, word)
    return oed.Categorical({place: 1}, lapse=SLIPS)


@oed.program(shared={"alpha": [0.5, 1, 2, 4]})
def pragmatic(left: str, middle: str, right: str, word: str, alpha: float) -> oed.Prediction:
    scene, place = {"left": left, "middle": middle, "right": right}, sample(PLACES)
    condition(sample(infer(speaker, scene, place, alpha)) == word)
    return oed.Categorical({place: 1}, lapse=SLIPS)


study = oed.Study("pragmatics", [literal, pragmatic], DESIGNS, RESPONSE, learn="model", title=TITLE)
