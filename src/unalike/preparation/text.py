"""Turns plots into vectors: by TF-IDF and SVD, or by a pretrained model."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from unalike.errors import UnalikeError
from unalike.extras import require_extra
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task

Encoder = Callable[[list[str]], Array]

TFIDF = "tf-idf"
_DIMENSIONS = 256
_VOCABULARY = 50_000
_BATCH = 64

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_KANA = "\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_SOUTHEAST_ASIAN = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer.
_UNSPACED = re.compile(f"[{_HAN}{_KANA}{_SOUTHEAST_ASIAN}]+")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_ALPHABETIC_RUN = re.compile(f"[{_SOUTHEAST_ASIAN}]+")
_WORD = re.compile(r"\w\w+")


def text_encoder(model: str | None) -> Encoder:
    """Load the model now, so that a wrong name fails before the long work."""
    if model is None:
        return _tfidf
    require_extra("text", "`text_model`")
    try:
        with task(f"Loading {model}"):
            encode = _load(model)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise UnalikeError(f"Cannot load `text_model={model!r}`: {reason}") from error
    return lambda texts: _in_batches(encode, texts)


def _tfidf(texts: list[str]) -> Array:
    """Encode texts. Those in scripts without spaces get separate axes, apart from the rest."""
    unspaced = np.array([_lacks_spaces(text) for text in texts], bool)
    if unspaced.all():
        return _reduced(texts, analyzer=_character_grams)
    by_words = _reduced(texts, strip_accents="unicode", stop_words="english")
    if not unspaced.any():
        return by_words
    own = _reduced([texts[row] for row in np.flatnonzero(unspaced)], analyzer=_character_grams)
    by_words[unspaced] = 0
    by_characters = np.zeros((len(texts), own.shape[1]), np.float32)
    by_characters[unspaced] = own
    return np.hstack([by_words, by_characters])


def _lacks_spaces(text: str) -> bool:
    """Whether most of the text is in a script without spaces. Two characters count as one word."""
    if text.isascii() or not (runs := _UNSPACED.findall(text)):
        return False
    return sum(map(len, runs)) > 2 * len(_WORD.findall(_UNSPACED.sub(" ", text)))


def _character_grams(text: str) -> list[str]:
    """Tokenize into character pairs, single ideographs, and triples of Southeast Asian letters."""
    text = unicodedata.normalize("NFKC", text).casefold()
    grams = _WORD.findall(_UNSPACED.sub(" ", text)) + _HAN_CHARACTER.findall(text)
    for size, script in ((2, _UNSPACED), (3, _ALPHABETIC_RUN)):
        for run in script.findall(text):
            grams += [run[start : start + size] for start in range(len(run) - size + 1)]
    return grams


def _reduced(texts: list[str], **tokenizing: Any) -> Array:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    with task("Turning text into vectors"):
        vectorizer = TfidfVectorizer(
            sublinear_tf=True, max_features=_VOCABULARY, dtype=np.float32, **tokenizing
        )
        try:
            weights = vectorizer.fit_transform(texts)
        except ValueError:  # The texts contain no usable word.
            return np.zeros((len(texts), 1), np.float32)
        dimensions = min(_DIMENSIONS, *weights.shape)
        _, _, axes = randomized_svd(weights, dimensions, n_iter=3, random_state=0)
        vectors: Array = weights @ axes.T
    # A text that shares no word with the kept axes has only rounding noise for a vector.
    vectors[np.linalg.norm(vectors, axis=1) < 1e-4] = 0
    return vectors


def _load(name: str) -> Encoder:
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.disable_progress_bar()
    if transformers.PretrainedConfig.get_config_dict(name)[0].get("model_type") == "clip":
        return _load_clip(name)
    model = SentenceTransformer(name)
    return lambda texts: np.asarray(model.encode(texts, batch_size=_BATCH, show_progress_bar=False))


def _load_clip(name: str) -> Encoder:
    import torch
    from transformers import AutoTokenizer, CLIPModel

    model: Any = CLIPModel.from_pretrained(name)
    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    longest = model.config.text_config.max_position_embeddings

    def encode(texts: list[str]) -> Array:
        tokens = tokenizer(
            texts, padding=True, truncation=True, max_length=longest, return_tensors="pt"
        )
        with torch.inference_mode():
            pooled = model.text_model(tokens["input_ids"], tokens["attention_mask"]).pooler_output
            return np.asarray(model.text_projection(pooled).float())

    return encode


def _in_batches(encode: Encoder, texts: list[str]) -> Array:
    order = np.argsort([len(text) for text in texts], kind="stable")  # Less padding.
    batches = []
    with task("Turning text into vectors", len(texts)) as advance:
        for start in range(0, len(texts), _BATCH):
            batches.append(encode([texts[index] for index in order[start : start + _BATCH]]))
            advance(_BATCH)
    return np.concatenate(batches)[np.argsort(order)]
