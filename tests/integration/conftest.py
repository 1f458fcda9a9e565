import pytest

from recallq.cli import main


@pytest.fixture
def add(stack, brain, monkeypatch, capsys):
    """`recallq add` on the test's brain, which gives its exit code and all that it printed."""
    monkeypatch.setenv("RECALLQ_URL", stack.url)
    monkeypatch.setenv("RECALLQ_TOKEN", stack.token)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["add", *map(str, arguments), "--brain", brain.name])
        return ended.value.code, "".join(capsys.readouterr())

    return run
