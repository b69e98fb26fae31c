"""Signs that a posterior should not be taken at its word."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oed.diagnostics.prior_conflict import prior_conflicts
from oed.inference.ibis import TakenIn
from oed.inference.latent.population import Latent
from oed.inference.population import Population
from oed.model.declaration import Declaration

# A field with fewer values than this has ends that are choices rather than limits.
FEWEST_VALUES = 5
FEWEST_RESPONSES = 50
# So many recent people show a pile-up as well as all would.
RECENT, MOST_NAMED = 300, 5


def warnings_about(
    population: Population, fit: Mapping[str, Mapping[str, Any]], taken: Sequence[TakenIn]
) -> Iterator[str]:
    study, index = population.study, int(population.probabilities.argmax())
    best, recent = study.models[index], [each for each in taken[-RECENT:] if each.retrospect]
    if misfit := fit[best.name]["verdict"] == "fails":
        if all(check["verdict"] == "fails" for check in fit.values()) and len(fit) > 1:
            yield f"No model fits the data, not even the most probable one, {best.name}."
        else:
            which = "The most probable model" if len(fit) > 1 else "The model"
            yield f"{which}, {best.name}, does not fit the data."
    yield from _poor_approximations(population)
    yield from _absurd_answers(study, taken)
    yield from prior_conflicts(population, index, recent, misfit)
    yield from _crowded_ends(study, recent)


def _poor_approximations(population: Population) -> Iterator[str]:
    fits = population.fits if isinstance(population, Latent) else ()
    for model, fit in zip(population.study.models, fits, strict=False):
        if not fit.impossible and (doubt := fit.doubt()):
            yield (
                f"The normal approximation to the posterior of {model.name} {doubt}. Its "
                "intervals and its evidence may be wrong."
            )


def _absurd_answers(study: Declaration, taken: Sequence[TakenIn]) -> Iterator[str]:
    found = [(each.case, trial) for each in taken for trial in each.absurd]
    for case, trial in found[:MOST_NAMED]:
        key, codes, *_ = case.history[trial]
        value = study.response_for(dict(zip(study.fields, key, strict=True))).decode(codes)
        shown = f" {value:g}" if not isinstance(value, dict) else ""
        yield (
            f"The answer{shown} of participant {case.name}, in their trial {trial + 1}, is left "
            "out: it is far from the other answers, and from what every model predicts."
        )
    if len(found) > MOST_NAMED:
        yield f"{len(found):,} such answers are left out: the models may lack something."


def _crowded_ends(study: Declaration, recent: Sequence[TakenIn]) -> Iterator[str]:
    keys = [given.key for each in recent for given in each.case.history]
    if len(keys) < FEWEST_RESPONSES:
        return
    for field, used in study.designs.like(keys).columns.items():
        if used.dtype == object:
            continue
        offered = study.distinct_values(field)
        for end, reached in (("lowest", used <= offered[0]), ("highest", used >= offered[-1])):
            if len(offered) >= FEWEST_VALUES and reached.mean() > 0.5:
                yield (
                    f"{reached.mean():.0%} of recent trials have the {end} {field} on offer: "
                    "a wider range might teach more."
                )
