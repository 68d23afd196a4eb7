"""Load a model through transformers so that it gives its own answers, or refuse it by cause.

Models come in fp32, on the CPU and in evaluation mode. No code of the folder's is run, and nothing is downloaded.
Imports wait until they are needed, as tokenizing for the BERT family takes neither transformers nor torch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glif_pipeline.encoding.config import check_sequence_head, read_config
from glif_pipeline.encoding.weights import weight_files
from glif_pipeline.runtime.errors import GlifError

_FEWEST_WORDS = 3  # Without its files, a tokenizer is built with its special tokens and a stray piece or two.


def load_encoder(folder: Path) -> Any:
    """The model without a head."""
    model, missing = _load_model("AutoModel", folder)
    if model.config.is_encoder_decoder:
        raise GlifError(f"{folder} is an encoder-decoder model. Use an encoder, such as BERT or RoBERTa.")
    _check_whole(folder, model, [name for name in missing if "pooler" not in name])
    return model


def load_classifier(folder: Path) -> Any:
    """A trained classifier of texts."""
    check_sequence_head(folder, read_config(folder))
    model, missing = _load_model("AutoModelForSequenceClassification", folder)
    if any(not name.startswith(f"{model.base_model_prefix}.") for name in missing):
        raise GlifError(f"{folder} has no trained classification head, so its answers would be random.")
    _check_whole(folder, model, missing)
    return model


def new_classifier(folder: Path, classes: Sequence[str], seed: int) -> Any:
    """The folder's encoder under an untrained head, which is drawn from `seed`."""
    import torch
    import transformers

    encoder = load_encoder(folder)
    config = encoder.config
    config.id2label = dict(enumerate(classes))
    config.label2id = {name: index for index, name in enumerate(classes)}
    config.problem_type = "single_label_classification"
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        try:
            model = transformers.AutoModelForSequenceClassification.from_config(config, trust_remote_code=False)
        except ValueError:
            raise GlifError(f"transformers has no text classifier for {folder}, a {config.model_type}.") from None
    model.base_model.load_state_dict(encoder.state_dict(), strict=False)  # Some classifiers leave the pooler out.
    return model.eval()


def load_tokenizer(folder: Path) -> Any:
    load_config(folder)
    tokenizer = _load("AutoTokenizer", folder)
    names = tokenizer.vocab_files_names
    merges = names.get("merges_file")
    if len(tokenizer) - len(tokenizer.all_special_ids) < _FEWEST_WORDS:
        raise GlifError(
            f"{folder} has no tokenizer files ({', '.join(names.values())}), so the model would know no word. "
            "Save the model's tokenizer there with `tokenizer.save_pretrained`."
        )
    if merges and not (folder / merges).is_file() and not (folder / "tokenizer.json").is_file():
        raise GlifError(f"{folder} lacks its tokenizer's {merges}, so words would be split wrongly.")
    return tokenizer


def load_config(folder: Path) -> Any:
    import transformers

    stated = read_config(folder)
    kind = stated.get("model_type")
    if kind not in transformers.CONFIG_MAPPING:
        if stated.get("auto_map"):
            raise _needs_own_code(folder)
        raise GlifError(
            f"{folder} has the model_type {kind!r}, which transformers {transformers.__version__} does not know."
        )
    config = _load("AutoConfig", folder)
    # A model that is now a part of transformers may still point to the code that it came with, under the same name.
    for auto_class, own in (stated.get("auto_map") or {}).items():
        if auto_class in ("AutoConfig", "AutoModel", "AutoModelForSequenceClassification") and not hasattr(
            transformers, str(own).rpartition(".")[2]
        ):
            raise _needs_own_code(folder)
    positions = stated.get("position_embedding_type")
    ignored = not hasattr(type(config)(), "position_embedding_type")
    if ignored and positions not in (None, "absolute") and not getattr(config, "rope_parameters", None):
        raise GlifError(
            f"{folder} has position_embedding_type {positions!r}, which transformers would run as 'absolute', "
            "so its answers would be wrong."
        )
    return config


def position_limit(folder: Path) -> int | None:
    """How many tokens the model has positions for, or None if it states no limit."""
    import torch
    import transformers

    config = load_config(folder)
    limit = getattr(config, "max_position_embeddings", None)
    if not limit or limit < 0:
        return None
    try:
        with torch.device("meta"):
            model = transformers.AutoModel.from_config(config, trust_remote_code=False)
    except Exception as error:  # Whatever the architecture's code raises.
        raise GlifError(f"No model can be built from {folder / 'config.json'}: {error}") from error
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return limit if padding is None else limit - padding - 1  # RoBERTa and its kin count on from the padding's id.


def _load_model(auto_class: str, folder: Path) -> tuple[Any, list[str]]:
    """With the names of the weights that the folder lacks."""
    import torch

    load_config(folder)
    weight_files(folder)
    # Kernels would be fetched from the hub as soon as the model trains on a GPU.
    options = {"use_kernels": False, "output_loading_info": True, "ignore_mismatched_sizes": True}
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)  # A pooler that the folder lacks is the same at each load.
        model, loading = _load(auto_class, folder, dtype=torch.float32, **options)
    if misfits := sorted(loading["mismatched_keys"]):
        name, stored, wanted = misfits[0]
        raise GlifError(f"{folder} does not fit its config.json: {name} is {list(stored)}, not {list(wanted)}.")
    return model.eval(), sorted(loading["missing_keys"])


def _check_whole(folder: Path, model: Any, missing: list[str]) -> None:
    if missing:
        raise GlifError(
            f"{folder} lacks {len(missing)} of the weights that a {type(model).__name__} needs, such as {missing[0]}, "
            "so its answers would be random."
        )


def _load(auto_class: str, folder: Path, **options: Any) -> Any:
    import transformers

    try:
        loader = getattr(transformers, auto_class)
        return loader.from_pretrained(folder, local_files_only=True, trust_remote_code=False, **options)
    except MemoryError:
        raise
    except Exception as error:  # A damaged file raises whatever its reader does.
        if "trust_remote_code" in str(error):
            raise _needs_own_code(folder) from None
        part = "tokenizer" if auto_class == "AutoTokenizer" else "model"
        cause = str(error).strip().partition("\n")[0]
        raise GlifError(f"The {part} in {folder} cannot be loaded: {cause}") from error


def _needs_own_code(folder: Path) -> GlifError:
    return GlifError(f"{folder} needs code of its own (see auto_map in its settings), and a model's code is never run.")
