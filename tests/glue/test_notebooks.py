import io
from types import SimpleNamespace

from gluerl import check_environment
from gluerl.environments import RandomWalk
from gluerl.experiments import confidence_interval


def shown(value):
    cell = io.StringIO()
    value._repr_pretty_(SimpleNamespace(text=cell.write), False)
    return cell.getvalue()


def test_a_cell_shows_reports_and_estimates_as_print_does():
    assert shown(check_environment(RandomWalk(), compile=False)).startswith("RandomWalk passed.\n  spec ")
    assert shown(confidence_interval([1.0, 2.0, 3.0])).endswith("(95% Student-t confidence interval; 3 runs)")
