"""Small models of real architectures, with random weights and vocabularies of their own, built without the hub."""

import json
import re

import pytest
import torch
import transformers
from tokenizers.implementations import ByteLevelBPETokenizer

from glif_pipeline.data.generated import generate

TEXTS = list(generate("bios", 40, 0)["text"])
_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
_SIZES |= {"initializer_range": 0.2}
_CONFIGS = {
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64, "initializer_range": 0.2},
    "roberta": _SIZES | {"max_position_embeddings": 514},
    "xlm-roberta": _SIZES | {"max_position_embeddings": 514},
    "xlnet": {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 64, "initializer_range": 0.2},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2, "initializer_range": 0.2, "bos_token_id": 0, "eos_token_id": 0},
}


def _words():
    words = sorted(set(re.findall(r"\w+|\S", " ".join(TEXTS).lower())))
    return list(dict.fromkeys([*words, *"abcdefghijklmnopqrstuvwxyz"]))


def _wordpiece(folder, kind):
    pieces = [f"##{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_words(), *pieces]))
    return transformers.BertTokenizer.from_pretrained(folder)


def _byte_pairs(folder, kind):
    trainer = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"] if kind == "roberta" else ["<|endoftext|>"]
    trainer.train_from_iterator(TEXTS, vocab_size=700, special_tokens=special, show_progress=False)
    trainer.save_model(str(folder))
    return (transformers.RobertaTokenizer if kind == "roberta" else transformers.GPT2Tokenizer).from_pretrained(folder)


def _sentencepiece(folder, kind):
    sentencepiece = pytest.importorskip("sentencepiece")  # A bare GPU node lacks it.
    name, tokenizer, options = {
        "xlm-roberta": ("sentencepiece.bpe", "XLMRobertaTokenizer", {}),
        "xlnet": ("spiece", "XLNetTokenizer", {"control_symbols": "<cls>,<sep>,<pad>,<mask>,<eop>,<eod>"}),
        "deberta-v2": (
            "spm",
            "DebertaV2Tokenizer",
            {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3}
            | {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"},
        ),
    }[kind]
    with (folder / f"{name}.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(TEXTS), model_writer=file, vocab_size=250, minloglevel=2, num_threads=1, **options
        )
    return getattr(transformers, tokenizer).from_pretrained(folder)


def _bertweet(folder, kind):
    letters = sorted(set("".join(TEXTS).replace(" ", "")))
    pieces = [*letters, *(f"{letter}@@" for letter in letters), "he", "th@@", "the", "she"]
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in pieces))
    (folder / "bpe.codes").write_text("h e</w> 9\nt he</w> 8\ns he</w> 7\nt h 6\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertweetTokenizer"}')
    return transformers.BertweetTokenizer.from_pretrained(folder)


_TOKENIZERS = {"roberta": _byte_pairs, "gpt2": _byte_pairs, "bertweet": _bertweet}
_TOKENIZERS |= dict.fromkeys(["xlm-roberta", "xlnet", "deberta-v2"], _sentencepiece)


def build(folder, kind="bert", *, auto="AutoModelForSequenceClassification", change=None, **settings):
    """`change` edits the model before it is saved. BERTweet and DeBERTa get only the files that theirs have."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _TOKENIZERS.get(kind, _wordpiece)(folder, kind)
    if kind not in ("bertweet", "deberta-v2"):
        tokenizer.save_pretrained(folder)
    model_type = "roberta" if kind == "bertweet" else kind
    own = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    config = transformers.AutoConfig.for_model(model_type, **_CONFIGS.get(model_type, _SIZES) | own | settings)
    torch.manual_seed(0)
    model = getattr(transformers, auto).from_config(config).eval()
    with torch.no_grad():
        for name, values in model.named_parameters():
            if name.endswith("bias"):
                values.normal_(0, 0.1)
        if change:
            change(model)
    model.save_pretrained(folder)
    return folder


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@torch.no_grad()
def own_outputs(folder, texts, auto="AutoModelForSequenceClassification", max_length=512):
    """transformers' own tokenizer and forward pass, one text at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = getattr(transformers, auto).from_pretrained(folder, use_kernels=False).eval()
    return [model(**tokenizer(text, truncation=True, max_length=max_length, return_tensors="pt")) for text in texts]


def own_logits(folder, texts):
    return torch.cat([output.logits for output in own_outputs(folder, texts)]).numpy()
