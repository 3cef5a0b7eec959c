"""Whether a sentence-transformers folder holds a plain BERT, which ``bert.py`` can run.

Any setting that is not known here may change the vectors, so it leaves the model to the library.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError, safe_open

TEXT_ONLY = {"text": {"method": "forward", "method_output_name": "last_hidden_state"}}
POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}

# Settings that must be absent, or have these values.
NETWORK = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "dtype": "float32",
    "torch_dtype": "float32",
    "auto_map": None,
}
TOKENIZER = {"truncation_side": "right", "padding_side": "right", "split_special_tokens": False}
WHOLE = {"model_type": "SentenceTransformer", "truncate_dim": None}
WRAPPER = {
    "do_lower_case": False,
    "transformer_task": "feature-extraction",
    "modality_config": TEXT_ONLY,
    "module_output_name": "token_embeddings",
}


class BertFolder(NamedTuple):
    """The settings of a BERT whose tokens are pooled by their ``mean``, or by ``cls``."""

    path: Path
    layers: int
    heads: int
    epsilon: float
    max_tokens: int
    normalizer: dict[str, Any]
    pooling: str
    unit_length: bool
    default_prompt: str

    @classmethod
    def read(cls, path: Path) -> "BertFolder | None":
        """None for any other model, and for a damaged one, which the library will report."""
        try:
            return _read(path)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, SafetensorError):
            return None


def _read(path: Path) -> BertFolder | None:
    def settings(*name: str) -> Any:
        return json.loads(path.joinpath(*name).read_bytes())

    modules, network = settings("modules.json"), settings("config.json")
    wrapper, tokenizer = settings("sentence_bert_config.json"), settings("tokenizer_config.json")
    whole = settings("config_sentence_transformers.json")
    pooling = settings(modules[1]["path"], "config.json")
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    modes = [POOLINGS.get(name) for name, on in pooling.items() if "_mode_" in name and on]
    if "pooling_mode" in pooling:
        modes = [pooling["pooling_mode"]]
    with safe_open(path / "model.safetensors", "numpy") as weights:
        precision = weights.get_slice("embeddings.LayerNorm.weight").get_dtype()

    is_plain = (
        kinds in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and all(module["type"].startswith("sentence_transformers.") for module in modules)
        and (modules[0]["path"], network["model_type"], precision) == ("", "bert", "F32")
        and tokenizer["tokenizer_class"] in ("BertTokenizer", "BertTokenizerFast")
        and (path / "tokenizer.json").is_file()
        and not (path / "adapter_config.json").exists()
        and modes in (["mean"], ["cls"])
        and pooling.get("include_prompt", True)
        and wrapper.keys() <= {"max_seq_length", *WRAPPER}
        and _agree(network, NETWORK)
        and _agree(tokenizer, TOKENIZER)
        and _agree(whole, WHOLE)
        and _agree(wrapper, WRAPPER)
    )
    if not is_plain:
        return None
    positions, prompt = network["max_position_embeddings"], whole.get("default_prompt_name")
    max_tokens = wrapper.get("max_seq_length") or tokenizer.get("model_max_length", positions)
    return BertFolder(
        path,
        layers=network["num_hidden_layers"],
        heads=network["num_attention_heads"],
        epsilon=network["layer_norm_eps"],
        max_tokens=min(max_tokens, positions),
        normalizer={
            "lowercase": tokenizer.get("do_lower_case", True),
            "strip_accents": tokenizer.get("strip_accents"),
            "handle_chinese_chars": tokenizer.get("tokenize_chinese_chars", True),
        },
        pooling=str(modes[0]),
        unit_length="Normalize" in kinds,
        default_prompt=whole["prompts"][prompt] if prompt else "",
    )


def _agree(settings: dict[str, Any], expected: dict[str, Any]) -> bool:
    return all(settings.get(name, value) == value for name, value in expected.items())
