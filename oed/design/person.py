"""A participant as a script holds them: with covariates, later visits, and a file to resume from.

The file is JSON. It holds what the person started from and their trials, which are lived again.
"""

import base64
import json
import os
import zipfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from oed.design.exposure import Exposure
from oed.design.participant import Participant
from oed.errors import DataError, OedError
from oed.inference.likelihood import Answer, Record
from oed.inference.predictive_prior import PredictivePrior, after_visit
from oed.model.declaration import Declaration
from oed.model.feedback import as_stored
from oed.model.timed import without_time

FORMAT = "oed participant 1"


class Person(Participant):
    def __init__(
        self,
        study: Declaration,
        start: PredictivePrior,
        seed: int,
        covariates: Mapping[str, Any],
        exposure: Exposure | None,
        earlier: "Person | None" = None,
    ) -> None:
        super().__init__(study.given(covariates), start, seed, exposure=exposure)
        self.covariates, self._earlier, self._origin = dict(covariates), earlier, start
        self.visit: int = earlier.visit + 1 if earlier else 1

    def next_visit(self) -> Self:
        """The same person when they come back: from their posterior, widened by the `drift`."""
        self.study.visit(self.visit + 1)
        start = after_visit(self.study, self._start, tuple(self.belief.answers))
        return type(self)(
            self.study, start, self.seed + 1, self.covariates, self._shown.exposure, self
        )

    def records(self, name: str = "1") -> list[Record]:
        """Their trials of every visit, for `study.analyze`."""
        earlier = self._earlier.records(name) if self._earlier else []
        return earlier + [self._record(str(name), given) for given in self.belief.answers]

    def _record(self, name: str, given: Answer) -> Record:
        design = dict(zip(self.study.fields, given.key, strict=True))
        response = self.study.response_for(design).decode(given.codes)
        unscored = [self._record(name, each) for each in given.unscored]
        return Record(name, design, response, given.feedback, unscored, self.covariates, self.visit)

    def save(self, path: str | PathLike[str]) -> None:
        """For `study.resume`. A crash while writing leaves the file as it was."""
        visits: list[Person] = [self]
        while earlier := visits[0]._earlier:
            visits.insert(0, earlier)
        saved = {
            "format": FORMAT,
            "study": self.study.name,
            "seed": visits[0].seed,
            "covariates": self.covariates,
            "visits": [each._trials() for each in visits],
            "start": base64.b64encode(visits[0]._origin.dumps()).decode(),
        }
        draft = Path(f"{os.fspath(path)}.new")
        draft.write_text(json.dumps(saved, indent=1), encoding="utf-8")
        draft.replace(path)

    def _trials(self) -> list[dict[str, Any]]:
        lived = [(e, e is not a) for a in self.belief.answers for e in (*a.unscored, a)]
        rows = []
        for given, practice in [*lived, *((each, True) for each in self.belief.unscored)]:
            _, design, whole = self._record("", given)
            response, rt_ms = without_time(whole)
            rows.append(
                {"design": design, "response": response, "rt_ms": rt_ms}
                | {"feedback": given.feedback, "practice": practice}
            )
        return rows

    @classmethod
    def resumed(cls, study: Declaration, path: Path, exposure: Exposure | None) -> Self:
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] != FORMAT:
                raise DataError(f"its format is {saved['format']!r:.60}, not {FORMAT!r}")
            if saved["study"] != study.name:
                raise DataError(f"it is from the study {saved['study']!r:.70}, not {study.name!r}")
            theirs = study.given(saved["covariates"])
            if not (start := PredictivePrior.loads(theirs, base64.b64decode(saved["start"]))):
                raise DataError("the study's models have changed since it was saved")
            person = cls(theirs, start, saved["seed"], saved["covariates"], None)
            for number, trials in enumerate(saved["visits"]):
                person = person.next_visit() if number else person
                for trial in trials:
                    person._live_again(trial)
        except OedError as error:
            raise DataError(f"{path.name}: {error}") from error
        except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
            raise DataError(
                f"{path.name} is no participant that `save` wrote: {error!r}"
            ) from error
        person._shown.exposure, person._claimed = exposure, set(person._shown.keys)
        return person

    def _live_again(self, trial: Mapping[str, Any]) -> None:
        design = trial["design"]
        response = self.study.with_time(design, trial["response"], trial["rt_ms"])
        self.tell(
            design, response, feedback=as_stored(trial["feedback"]), practice=trial["practice"]
        )
