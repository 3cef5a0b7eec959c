"""A tiny random model and a tiny taxonomy, so that no test needs a download."""

import pytest
import torch

from pairlab.encoders import SentenceEncoder

KINDS = ["cat", "dog", "fish", "bird"]
TRAITS = ["big", "small", "red", "blue", "old", "new", "wild", "tame", "fast", "slow"]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ":", "a", "animal", *KINDS, *TRAITS]


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    """From the name of an architecture to the folder of such a model, of three layers."""
    import transformers

    def make(architecture):
        folder = tmp_path_factory.mktemp(architecture)
        sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
        sizes |= {"d_ff": 16, "d_kv": 8} if architecture == "t5" else {"intermediate_size": 16}
        config = transformers.AutoConfig.for_model(architecture, vocab_size=len(WORDS), **sizes)
        config.initializer_range = 0.2
        torch.manual_seed(0)
        kind = transformers.T5EncoderModel if architecture == "t5" else transformers.AutoModel
        (kind if architecture == "t5" else kind.from_config)(config).save_pretrained(folder)
        vocabulary = {word: number for number, word in enumerate(WORDS)}
        transformers.BertTokenizer(vocabulary, model_max_length=16).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def base(make_model, tmp_path_factory):
    """The folder of a BERT, as sentence-transformers saves it."""
    folder = tmp_path_factory.mktemp("base")
    SentenceEncoder(str(make_model("bert"))).load().save(str(folder), create_model_card=False)
    return folder


@pytest.fixture(scope="session")
def pairs():
    leaves = [(f"{trait} {kind}", kind) for kind in KINDS for trait in TRAITS]
    return leaves + [(kind, "animal") for kind in KINDS]
