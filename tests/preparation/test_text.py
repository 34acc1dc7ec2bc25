import json
import string
import sys

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cosine
from sklearn.feature_extraction.text import TfidfVectorizer

import unalike
from tests.builders import refused
from unalike.preparation.html_text import plain_text

PLOTS = [
    "Astronauts aboard a spaceship fight an alien creature on a distant planet. " * 9,
    "A spaceship crew meets an alien.",
    "Two bakers fall in love over bread.",
]
NEEDS_EXTRA = "needs the `text` extra"


def distances(plots=PLOTS, **options):
    """From the first plot to each of the others."""
    catalog = unalike.prepare(
        items=pl.DataFrame({"id": range(len(plots)), "plot": plots}), **options
    )
    lists = pl.DataFrame({"user_id": [1, 1, 2, 2], "item_id": [0, 1, 0, 2]})
    return unalike.measure(lists, catalog, "text")["text"].to_list()


def expected_from(vectors):
    return pytest.approx([cosine(vectors[0], other) for other in vectors[1:]], abs=1e-5)


@pytest.mark.parametrize(
    ("html", "plain"),
    [
        ("<b>Win.<br />Lose</b>r<p>Next</p>", "Win. Loser Next"),
        ("Fish &amp; chips&nbsp;&#8211; AT&T", "Fish & chips – AT&T"),
        ('<A HREF="x">link</A><!-- note --><script>if (a<b) go()</script>', "link"),
        ("1 < 2, <Untitled> and x<y", "1 < 2, <Untitled> and x<y"),
    ],
)
def test_html_becomes_plain_text(html, plain):
    assert plain_text(html) == plain


def test_at_full_rank_the_default_is_tf_idf():
    weights = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(PLOTS)
    assert distances() == expected_from(weights.toarray())


def test_a_text_of_no_words_is_no_data():
    assert distances([PLOTS[0], "the of", "<p></p>"]) == [None, None]


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with refused(r"pip install '.\[text\]'"):
        distances(text_model="any")


@pytest.mark.slow
def test_a_sentence_transformer():
    library = pytest.importorskip("sentence_transformers", reason=NEEDS_EXTRA)
    name = "sentence-transformers/all-MiniLM-L6-v2"
    near, far = found = distances(text_model=name)
    assert found == expected_from(library.SentenceTransformer(name).encode(PLOTS))
    assert near < far - 0.3


def test_a_tiny_clip(tmp_path):
    transformers = pytest.importorskip("transformers", reason=NEEDS_EXTRA)
    symbols = [*string.ascii_lowercase, "."]
    tokens = [
        *symbols,
        *(f"{symbol}</w>" for symbol in symbols),
        "<|startoftext|>",
        "<|endoftext|>",
    ]
    (tmp_path / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = transformers.CLIPTokenizer.from_pretrained(tmp_path)
    tower = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    words = {
        "vocab_size": len(tokens),
        "bos_token_id": len(tokens) - 2,
        "eos_token_id": len(tokens) - 1,
    }
    config = transformers.CLIPConfig(
        text_config=tower | words, vision_config=tower, projection_dim=8
    )
    transformers.set_seed(0)
    model = transformers.CLIPModel(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    inputs = tokenizer(PLOTS, padding=True, truncation=True, max_length=77, return_tensors="pt")
    assert inputs["input_ids"].shape[1] == 77
    pixels = pytest.importorskip("torch").from_numpy(np.zeros((1, 3, 224, 224), np.float32))
    vectors = model(**inputs, pixel_values=pixels).text_embeds.detach().numpy()
    assert distances(text_model=str(tmp_path)) == expected_from(vectors)


def test_a_folder_that_is_no_model(tmp_path):
    pytest.importorskip("sentence_transformers", reason=NEEDS_EXTRA)
    with refused("Cannot load `text_model="):
        distances(text_model=str(tmp_path))
