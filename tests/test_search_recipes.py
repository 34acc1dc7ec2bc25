"""The recipes for search, with the real libraries.

Each runs in a process of its own, with telemetry off and the network refused. Of the texts, the two
most relevant are nearly alike, and the third is almost as relevant.
"""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.test_docs import ROOT, examples

ONE, MANY, LANGCHAIN, LLAMAINDEX, HAYSTACK, FASTAPI = examples(ROOT / "docs/search.md")
NO_TELEMETRY = {
    "HAYSTACK_TELEMETRY_ENABLED": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
}
BEFORE = """
import json, os, sys

def stay_offline(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("Stopped before", event, arguments, file=sys.stderr, flush=True)
        os._exit(1)  # A library could catch an exception.

sys.addaudithook(stay_offline)
TEXTS = {"hat": [0, 1], "red shoe": [1, 0.02], "red shoes": [1, -0.03], "boot": [1, -0.25]}
VECTORS = TEXTS | {"footwear": [1, 0]}
"""
USE_LANGCHAIN = """
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

class Table(Embeddings):
    def embed_query(self, text): return VECTORS[text]
    def embed_documents(self, texts): return [VECTORS[text] for text in texts]

def search(texts):
    store = InMemoryVectorStore.from_texts(texts, Table())
    chain = diverse_retriever(store, k=2) | (lambda hits: [hit.page_content for hit in hits])
    return chain.invoke("footwear")
"""
USE_LLAMAINDEX = """
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.schema import QueryBundle, TextNode

class Table(MockEmbedding):
    def _get_query_embedding(self, query): return VECTORS[query]
    def _get_text_embedding(self, text): return VECTORS[text]

Settings.embed_model, Settings.llm, Settings.tokenizer = Table(2), MockLLM(), str.split

def search(texts):
    index = VectorStoreIndex([TextNode(text=text) for text in texts])
    engine = index.as_query_engine(similarity_top_k=40, node_postprocessors=[Diverse(k=2)])
    return [hit.text for hit in engine.retrieve(QueryBundle("footwear"))]
"""
USE_HAYSTACK = """
from haystack import Pipeline
from haystack.components.retrievers.in_memory import InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore

def search(texts):
    store = InMemoryDocumentStore(embedding_similarity_function="cosine")
    store.write_documents([Document(content=text, embedding=VECTORS[text]) for text in texts])
    pipeline = Pipeline()
    pipeline.add_component("retriever", InMemoryEmbeddingRetriever(store, return_embedding=True))
    pipeline.add_component("ranker", DiverseRanker())
    pipeline.connect("retriever", "ranker")
    result = pipeline.run({"retriever": {"query_embedding": [1.0, 0.0]}, "ranker": {"top_k": 2}})
    return [hit.content for hit in result["ranker"]["documents"]]
"""
USE_FASTAPI = """
from fastapi.testclient import TestClient

client = TestClient(app)
refusal = client.post("/rerank", json={"query": [1], "vectors": [[1, 2]]})
assert refusal.status_code == 422 and "shape (2,)" in refusal.json()["detail"]

def search(texts):
    body = {"query": VECTORS["footwear"], "vectors": [VECTORS[text] for text in texts], "k": 2}
    return [texts[i] for i in client.post("/rerank", json=body).json()]
"""
AFTER = "print(json.dumps([search(list(TEXTS)), search([])]))"
RECIPES = {
    "langchain_core": LANGCHAIN + USE_LANGCHAIN,
    "llama_index": LLAMAINDEX + USE_LLAMAINDEX,
    "haystack": HAYSTACK + USE_HAYSTACK,
    "fastapi": FASTAPI + USE_FASTAPI,
}


def test_the_examples_give_what_their_comments_say():
    exec(ONE + MANY, names := {})
    assert names["by_scores"].tolist() == names["by_query"].tolist() == [0, 2]
    assert names["batch"].tolist() == [[0, 2], [0, -1]]


@pytest.mark.parametrize("library", RECIPES)
@pytest.mark.slow
def test_a_recipe(library, write):
    if find_spec(library) is None:
        pytest.skip("it needs the peers extra")
    script = write("recipe.py", BEFORE + RECIPES[library] + AFTER)
    printed = subprocess.check_output([sys.executable, script], env=os.environ | NO_TELEMETRY)
    assert json.loads(printed.splitlines()[-1]) == [["red shoe", "boot"], []]
