from monitor.tmux.client import Tmux
from monitor.tmux.panes import FEW_PANES, list_panes, read_panes
from tests.support.frames import DONE


def test_a_few_panes_fit_in_one_command(stage):
    stage.show("ao-1", DONE)
    panes = list_panes(tmux := Tmux()) * (FEW_PANES + 1)  # the spare one allows for longer ids
    assert [pane.id for pane, _ in read_panes(tmux, panes)] == [pane.id for pane in panes]
