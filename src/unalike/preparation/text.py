"""Turns plots into vectors: by TF-IDF and SVD, or by a pretrained model."""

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
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    with task("Turning text into vectors"):
        vectorizer = TfidfVectorizer(
            strip_accents="unicode",
            stop_words="english",
            sublinear_tf=True,
            max_features=_VOCABULARY,
            dtype=np.float32,
        )
        try:
            weights = vectorizer.fit_transform(texts)
        except ValueError:  # Not one word to go by.
            return np.zeros((len(texts), 1), np.float32)
        dimensions = min(_DIMENSIONS, *weights.shape)
        _, _, axes = randomized_svd(weights, dimensions, n_iter=3, random_state=0)
        vectors: Array = weights @ axes.T
    # What is left of a text that shares no word with the kept axes is rounding noise.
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
