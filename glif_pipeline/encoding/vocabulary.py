"""The tokenizers of the BERT family without importing transformers, which takes seconds.

transformers rebuilds a tokenizer from its vocabulary and tokenizer_config.json. The files are read directly only where
they state just what it would build, so that the tokens are the same.
"""

from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer
from tokenizers.implementations import BertWordPieceTokenizer

from glif_pipeline.encoding.config import read_json

_BERT_TOKENS = {"cls": "[CLS]", "unk": "[UNK]", "sep": "[SEP]", "pad": "[PAD]", "mask": "[MASK]"}
_ROBERTA_TOKENS = {"cls": "<s>", "unk": "<unk>", "sep": "</s>", "pad": "<pad>", "mask": "<mask>"}
_ROBERTA_TOKENS |= {"bos": "<s>", "eos": "</s>"}
_CLASSES = {
    "bert": ("BertTokenizer",),
    "distilbert": ("BertTokenizer", "DistilBertTokenizer"),
    "roberta": ("RobertaTokenizer",),
    "xlm-roberta": ("XLMRobertaTokenizer",),
}
# Settings that are checked below, or that leave one text's tokens as they are.
_KNOWN = {
    *("tokenizer_class", "added_tokens_decoder", "do_lower_case", "strip_accents", "tokenize_chinese_chars"),
    *("add_prefix_space", "model_max_length", "max_len", "max_length", "stride", "truncation_strategy", "backend"),
    *("padding_side", "pad_to_multiple_of", "pad_token_type_id", "name_or_path", "special_tokens_map_file", "errors"),
    *("clean_up_tokenization_spaces", "do_basic_tokenize", "trim_offsets", "is_local", "local_files_only"),
    "unk_id",
}
_FLAGS = ("content", "single_word", "lstrip", "rstrip", "normalized")


def plain_tokenizer(folder: Path, config: dict[str, Any]) -> tuple[Tokenizer, int | None] | None:
    """The tokenizer and the length that it allows, or None if transformers must build it."""
    classes = _CLASSES.get(config["model_type"], ("",))
    special = _BERT_TOKENS if "BertTokenizer" in classes else _ROBERTA_TOKENS
    names = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
    settings, named, added = (_optional(folder / name) for name in names)
    stated = settings.get("tokenizer_class") or config.get("tokenizer_class") or classes[0]
    if added or not stated or stated.removesuffix("Fast") not in classes:
        return None
    if not (_ordinary(settings, special) and _ordinary(named, special)):
        return None
    try:
        tokenizer = _read(folder, classes[0], settings, named)
    except Exception:  # tokenizers raises no narrower type. The loader then names what is wrong with the file.
        return None
    if tokenizer is None or not _has_just(special, tokenizer, settings):
        return None
    return tokenizer, settings.get("model_max_length") or settings.get("max_len")


def _optional(file: Path) -> dict[str, Any]:
    return read_json(file) if file.is_file() else {}


def _ordinary(settings: dict[str, Any], special: dict[str, str]) -> bool:
    usual = {f"{role}_token": token for role, token in special.items()} | {"truncation_side": "right"}
    for key, value in settings.items():
        if key in usual:
            if (value.get("content") if isinstance(value, dict) else value) != usual[key]:
                return False
        elif key in ("extra_special_tokens", "additional_special_tokens"):
            if any(token not in special.values() for token in value or []):
                return False
        elif value and key not in _KNOWN:
            return False
    return True


def _read(folder: Path, kind: str, settings: dict[str, Any], named: dict[str, Any]) -> Tokenizer | None:
    casing = {
        "handle_chinese_chars": settings.get("tokenize_chinese_chars", True),
        "strip_accents": settings.get("strip_accents"),
        "lowercase": settings.get("do_lower_case", True),
    }
    if not (folder / "tokenizer.json").is_file():
        flagged = [token for token in [*settings.values(), *named.values()] if isinstance(token, dict)]
        if kind != "BertTokenizer" or any(token.get("normalized") or token.get("single_word") for token in flagged):
            return None
        words = (folder / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
        if any(word != word.rstrip() for word in words):
            return None
        return BertWordPieceTokenizer({word: index for index, word in enumerate(words)}, **casing)._tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    model, normalizer, splitter = tokenizer.model, tokenizer.normalizer, tokenizer.pre_tokenizer
    if kind == "BertTokenizer":
        same = (
            _is(model, "WordPiece", unk_token="[UNK]", continuing_subword_prefix="##", max_input_chars_per_word=100)
            and _is(normalizer, "BertNormalizer", clean_text=True, **casing)
            and _is(splitter, "BertPreTokenizer")
        )
    elif kind == "RobertaTokenizer":
        plain = ("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix", "ignore_merges")
        same = (
            _is(model, "BPE", byte_fallback=False)
            and not any(getattr(model, option) for option in plain)
            and normalizer is None
            and _is(splitter, "ByteLevel", use_regex=True, add_prefix_space=settings.get("add_prefix_space", False))
        )
    else:
        same = (
            _is(model, "Unigram")
            and tokenizer.token_to_id("<unk>") == 3
            and tokenizer.token_to_id("<0x00>") is None
            and (normalizer is None or _is(normalizer, "Precompiled"))
            and [type(part).__name__ for part in splitter] == ["WhitespaceSplit", "Metaspace"]
            and _is(splitter[1], "Metaspace", replacement="▁", prepend_scheme="always", split=True)
            and settings.get("add_prefix_space", True)
        )
    cuts_the_end = (tokenizer.truncation or {}).get("direction", "right") == "right"
    return tokenizer if same and cuts_the_end else None


def _is(part: Any, kind: str, **settings: Any) -> bool:
    return type(part).__name__ == kind and all(getattr(part, name) == value for name, value in settings.items())


def _has_just(special: dict[str, str], tokenizer: Tokenizer, settings: dict[str, Any]) -> bool:
    """Whether the usual special tokens are the only added ones, and are put around a text as usual."""
    added = tokenizer.get_added_tokens_decoder()
    if {token.content for token in added.values()} != set(special.values()):
        return False
    if "added_tokens_decoder" in settings:
        listed = {int(index): AddedToken(**token) for index, token in settings["added_tokens_decoder"].items()}
        if _flags(listed) != _flags(added):
            return False
    tokenizer.no_padding()
    probe = tokenizer.encode(special["unk"])
    around = [tokenizer.token_to_id(special[role]) for role in ("cls", "unk", "sep")]
    return probe.ids == around and not any(probe.type_ids) and tokenizer.get_vocab_size() > 2 * len(added)


def _flags(tokens: dict[int, AddedToken]) -> dict[int, list[Any]]:
    return {index: [getattr(token, flag) for flag in _FLAGS] for index, token in tokens.items()}
