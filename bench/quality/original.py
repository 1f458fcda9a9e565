"""Compare the multilingual model's vectors with its original's: `python -m bench.quality.original PYTHON FOLDER...`.

PYTHON is the interpreter of another environment, which has sentence-transformers and so PyTorch. The texts are the
first few questions and sources of each data set.
"""

import argparse
import gzip
import json
import subprocess
from itertools import islice
from pathlib import Path

import numpy as np

from recallq_shared.models import MULTILINGUAL
from recallq_workers.embedding.local import LocalModel

EACH = 5
CHARS = 600
"""Few enough for the model's window, since recallq reads a longer text in parts and the original does not."""
_ORIGINAL = """
import json, sys, sentence_transformers
model = sentence_transformers.SentenceTransformer(sys.argv[1]).float()
print(json.dumps(model.encode(json.load(sys.stdin), batch_size=1, normalize_embeddings=True).tolist()))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path)
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    texts = [text[:CHARS] for folder in arguments.folders for text in _texts(folder)]
    command = [arguments.python, "-c", _ORIGINAL, MULTILINGUAL.onnx]
    original = json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))
    cosines = (LocalModel.listed_as(MULTILINGUAL).embed(texts) * np.array(original)).sum(axis=1)
    print(f"{len(texts)} texts: mean cosine {cosines.mean():.4f}, least {cosines.min():.4f}")


def _texts(folder: Path) -> list[str]:
    with (folder / "queries.jsonl").open("rb") as queries, gzip.open(folder / "sources.jsonl.gz") as sources:
        asked, stored = ([json.loads(line) for line in islice(lines, EACH)] for lines in (queries, sources))
    return [each["query"] for each in asked] + [each.get("messages", [each])[0]["text"] for each in stored]


if __name__ == "__main__":
    main()
