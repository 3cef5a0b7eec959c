"""A BERT's sentence vectors on the CPU, in plain PyTorch.

Importing transformers takes longer than the rest of a short command. This also pads less, since
it batches texts by their number of tokens, and it can multiply in bfloat16.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, normalizers
from torch import Tensor
from torch.nn import functional

from pairlab.encoders.bert_folder import BertFolder

TOKENS = 1024  # In one batch: enough for fast products, and few enough for the processor's cache.
DENSE = ("attention.self.all", "attention.output.dense", "intermediate.dense", "output.dense")


def has_bfloat16() -> bool:
    """Whether this processor multiplies in bfloat16. Elsewhere torch imitates it, slowly."""
    # Older versions of torch cannot say.
    has: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(has.get("avx512_bf16")) and torch.backends.mkldnn.is_available()


class Bert:
    """``dtype`` is that of the dense layers. Sums, norms and attention stay in float32."""

    def __init__(self, folder: BertFolder, dtype: torch.dtype = torch.float32) -> None:
        self.folder, self.dtype = folder, dtype
        self.tokenizer = Tokenizer.from_file(str(folder.path / "tokenizer.json"))
        self.tokenizer.normalizer = normalizers.BertNormalizer(**folder.normalizer)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(folder.max_tokens)
        self.weights = weights = load_file(folder.path / "model.safetensors")
        for layer in (f"encoder.layer.{number}" for number in range(folder.layers)):
            for part in ("weight", "bias"):
                roles = (f"{layer}.attention.self.{role}" for role in ("query", "key", "value"))
                joined = torch.cat([weights.pop(f"{role}.{part}") for role in roles])
                weights[f"{layer}.attention.self.all.{part}"] = joined
                for name in (f"{layer}.{dense}.{part}" for dense in DENSE):
                    weights[name] = weights[name].to(dtype)

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str], prompt: str | None = None) -> np.ndarray:
        """Float32 ``(n, dim)``. ``prompt=None`` keeps the model's own default."""
        prompt = self.folder.default_prompt if prompt is None else prompt
        tokens = [found.ids for found in self.tokenizer.encode_batch([prompt + t for t in texts])]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.empty((len(texts), len(self.weights["embeddings.LayerNorm.bias"])), np.float32)
        for rows in _batches(lengths):
            is_token = np.arange(lengths[rows].max()) < lengths[rows, None]
            ids = np.zeros(is_token.shape, np.int64)
            ids[is_token] = np.concatenate([tokens[row] for row in rows])
            vectors[rows] = self._vectors(torch.from_numpy(ids), torch.from_numpy(is_token))
        return vectors

    def _vectors(self, ids: Tensor, is_token: Tensor) -> Tensor:
        x = self.weights["embeddings.word_embeddings.weight"][ids]
        x += self.weights["embeddings.token_type_embeddings.weight"][0]
        x += self.weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        x = self._norm("embeddings", x)
        mask = None if is_token.all() else is_token[:, None, None]
        for number in range(self.folder.layers):
            x = self._layer(f"encoder.layer.{number}", x, mask)
        if self.folder.pooling == "cls":
            pooled = x[:, 0]
        else:
            pooled = (x * is_token[..., None]).sum(1) / is_token.sum(1, keepdim=True)
        return functional.normalize(pooled) if self.folder.unit_length else pooled

    def _layer(self, name: str, x: Tensor, mask: Tensor | None) -> Tensor:
        roles = self._dense(f"{name}.attention.self.all", x).float()
        query, key, value = roles.unflatten(2, (3, self.folder.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, mask)
        x += self._dense(f"{name}.attention.output.dense", mixed.transpose(1, 2).flatten(2))
        x = self._norm(f"{name}.attention.output", x)
        hidden = functional.gelu(self._dense(f"{name}.intermediate.dense", x))
        x += self._dense(f"{name}.output.dense", hidden)
        return self._norm(f"{name}.output", x)

    def _dense(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.linear(x.to(self.dtype), weight, bias)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, weight.shape, weight, bias, self.folder.epsilon)


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Rows, the longest first, in batches of about ``TOKENS`` with their padding."""
    rows = np.argsort(-lengths, kind="stable")
    while len(rows):
        size = max(1, TOKENS // lengths[rows[0]])
        yield rows[:size]
        rows = rows[size:]
