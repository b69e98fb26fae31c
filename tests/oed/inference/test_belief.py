import pytest
from scipy import stats

import oed

YES_NO = oed.Choice(["yes", "no"])
ROWS = [(str(i), {"x": 0}, "yes") for i in range(5)]


def pair_study(prior, **options):
    model = oed.model(
        lambda x, mu: oed.Binary("yes", logit=mu[0] + x * mu[1]),
        shared={"mu": [prior] * 2},
        name="m",
    )
    return oed.Study("s", [model], oed.grid(x=[0, 1]), YES_NO, **options)


def test_a_tuples_name_stands_for_all_of_it_everywhere():
    study = pair_study(stats.norm(), learn=["mu"], study_stop=oed.Stop(precision={"mu": 0.9}))
    posterior = study.analyze(ROWS)
    values, weights = posterior.sample("mu")
    assert posterior.mean("mu") == (posterior.mean("mu[0]"), posterior.mean("mu[1]"))
    assert weights @ values == pytest.approx(posterior.mean("mu"))
    assert posterior.sd("mu[0]") < 0.9
    assert study.study_stop.reason(posterior, None) is None


def test_a_mode_is_given_on_a_grid_and_refused_off_it():
    assert pair_study({-1: 1, 2: 3}).analyze(ROWS).mode() == {"mu[0]": 2, "mu[1]": 2}
    with pytest.raises(oed.StudyError, match="is continuous: use median"):
        pair_study(stats.norm()).analyze(ROWS).mode()


def mixed(name):
    coin = oed.model(
        lambda **values: oed.Binary("yes", values[name]),
        shared={name: stats.uniform()},
        name="coin",
    )
    fair = oed.model(lambda: oed.Binary("yes", 0.5), name="fair")
    return oed.Study("s", [coin, fair], [{"x": 0}], YES_NO, model_scope="person")


def test_a_parameter_cannot_take_the_name_of_the_models_shares():
    with pytest.raises(oed.StudyError, match="rename the parameter"):
        mixed("share")


def test_a_summary_has_the_evidence_whatever_was_read_before():
    evidence = mixed("p").analyze(ROWS).summary()["log_evidence"]
    assert evidence == pytest.approx({"coin": -1.792, "fair": -3.466}, abs=0.01)


def test_one_persons_posterior_is_no_data():
    study = pair_study(stats.norm())
    with pytest.raises(oed.DataError, match="one person's posterior"):
        study.participant(data=study.participant(0).posterior)


def test_an_averaged_program_that_samples_has_a_standard_error():
    level = stats.uniform()  # Freezing one takes longer than the program does.

    @oed.program(per_person={"lean": [0.5, 1]})
    def noisy(x, lean):
        return "yes" if oed.flip(lean * oed.sample(level)) else "no"

    fair = oed.model(lambda: oed.Binary("yes", 0.5), name="fair")
    study = oed.Study("s", [oed.averaged(noisy), fair], [{"x": 0}], YES_NO)
    assert study.eig_curve([1], designs=[{"x": 0}])[0]["se"] > 0
