import pytest
from click.testing import CliRunner

from server.cli import main
from server.cli.export import _write


def test_an_export_that_breaks_off_leaves_the_earlier_file(tmp_path):
    def chunks():
        yield "half"
        raise KeyboardInterrupt

    (path := tmp_path / "trials.csv").write_text("whole")
    with pytest.raises(KeyboardInterrupt):
        _write(chunks(), path)
    assert path.read_text() == "whole"


def test_text_is_not_saved_under_a_workbooks_name(tmp_path):
    result = CliRunner().invoke(main, ["export", "sequence", "-o", str(tmp_path / "trials.xlsx")])
    assert "not .xlsx" in result.stderr
