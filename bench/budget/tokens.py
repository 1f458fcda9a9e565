"""Check the estimate of tokens against real tokenizers: `python -m bench.budget.tokens TEXT_FILE... -t NAME...`.

A name is a model on the Hugging Face hub, the path of a `tokenizer.json`, or one of tiktoken's encodings, for which
you must first `pip install tiktoken`.
"""

import argparse
import random
import statistics
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

from recallq_shared.context.prompt import quoted
from recallq_shared.context.tokens import estimate_tokens

SAMPLE_BYTES = 2048
SAMPLES = 150


def counter(name: str) -> Callable[[str], int]:
    if "/" not in name:
        import tiktoken

        encoding = tiktoken.get_encoding(name)
        return lambda text: len(encoding.encode_ordinary(text))
    tokenizer = (Tokenizer.from_file if Path(name).is_file() else Tokenizer.from_pretrained)(name).compile()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False).ids)


def samples(file: Path, seed: int) -> list[str]:
    """Stretches of the file, quoted as a context quotes them."""
    data, chance = file.read_bytes(), random.Random(seed)
    starts = [chance.randrange(max(len(data) - SAMPLE_BYTES, 1)) for _ in range(SAMPLES)]
    return [quoted(data[start : start + SAMPLE_BYTES].decode(errors="ignore")) for start in starts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-t", "--tokenizers", nargs="+", default=["cl100k_base", "o200k_base"])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    counters = [counter(name) for name in arguments.tokenizers]
    print("Real tokens for each estimated one: the mean, the most, and the share of samples that were over.")
    print(f"{'':14}" + "".join(f"{Path(name).stem[:18]:>20}" for name in arguments.tokenizers))
    for file in arguments.files:
        texts = samples(file, arguments.seed)
        ratios = [[count(text) / estimate_tokens(text) for text in texts] for count in counters]
        cells = [f"{statistics.fmean(r):.2f} {max(r):.2f} {statistics.fmean(x > 1 for x in r):4.0%}" for r in ratios]
        print(f"{file.stem:14}" + "".join(f"{cell:>20}" for cell in cells))


if __name__ == "__main__":
    main()
