from recallq.cli.context import print_text
from recallq.wire.results import Explained, Result


def test_only_the_text_goes_to_standard_output_and_it_cannot_act_on_the_terminal(capsys):
    explained = Explained(id="a", source="runbook", score=1.0, signals={}, channels=["lexical"])
    print_text(Result.model_construct(text="[c1]\n> Ana \x1b[2Jsigns.\n", explain=[explained]))
    printed = capsys.readouterr()
    assert printed.out == "[c1]\n> Ana \\x1b[2Jsigns.\n"
    assert "runbook" in printed.err
