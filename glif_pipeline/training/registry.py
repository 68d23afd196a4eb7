"""Find a method's class by its name, and check its settings."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from importlib import import_module
from typing import Any

from glif_pipeline.runtime.errors import GlifError


def method_class(module_name: str) -> type:
    """The one method that a module defines."""
    classes = [
        value
        for value in vars(import_module(module_name)).values()
        if isinstance(value, type) and value.__module__ == module_name and is_dataclass(value)
        if hasattr(value, "kind")
    ]
    if len(classes) != 1:
        raise GlifError(f"{module_name} must define one dataclass that extends Method; it has {len(classes)}.")
    return classes[0]


def build(module_name: str, settings: Mapping[str, Any], where: str) -> Any:
    from glif_pipeline.settings.validation import validate

    return validate(method_class(module_name), settings, where)
