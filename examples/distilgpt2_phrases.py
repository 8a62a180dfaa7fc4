"""Follow adjective–noun phrases through the layers of distilgpt2.

Needs the ``nets`` extra and ``transformers``, and downloads the model (350 MB) on first use.

    python examples/distilgpt2_phrases.py
"""

import itertools

import pandas as pd
from transformers import AutoModel, AutoTokenizer

import conjunct as cj

MODEL = "distilbert/distilgpt2"
ADJECTIVES = ["red", "old", "small", "heavy", "wet", "broken", "cheap", "clean", "empty", "lost"]
NOUNS = ["car", "book", "chair", "door", "shirt", "bottle", "boat", "box", "phone", "bag"]


def main() -> None:
    phrases = list(itertools.product(ADJECTIVES, NOUNS))
    # Every word is one token, so the texts are of one length and the noun is last.
    texts = [f"She saw the {adjective} {noun}" for adjective, noun in phrases]
    probes = cj.probe_layers(
        AutoModel.from_pretrained(MODEL),
        AutoTokenizer.from_pretrained(MODEL)(texts, return_tensors="pt"),
        pd.DataFrame(phrases, columns=["adjective", "noun"]),
        layers=["wte", *(f"h.{block}" for block in range(6)), "ln_f"],
        pool=lambda states: states[:, -1],
    )
    frame = probes.to_frame()
    table = frame.pivot_table("salience", "layer", "term", sort=False)
    table["structure"] = frame.groupby("layer")["structure"].first()
    print(table.to_string(float_format="{:z.3f}".format))


if __name__ == "__main__":
    main()
