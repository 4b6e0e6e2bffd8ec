"""Reads YAML without its traps: a repeated key that drops the first, and numbers in base 8 or 60."""

import re
from pathlib import Path
from typing import Any

import yaml

from asrlib.errors import UserError
from asrlib.files.inputs import existing_file, read_text


class _UniqueKeys(yaml.composer.Composer):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


class TextLoader(_UniqueKeys, yaml.BaseLoader):
    """Gives every value as text."""


class _Loader(_UniqueKeys, yaml.SafeLoader):
    def resolve(self, kind: type, value: Any, implicit: Any) -> str:
        if kind is yaml.ScalarNode and re.match(r"[-+]?(0[\d_]|[\d_]+:)", value):
            return self.DEFAULT_SCALAR_TAG  # text, until a parameter's own kind decides
        return super().resolve(kind, value, implicit)


def read_yaml(file: Path) -> Any:
    try:
        return yaml.load(read_text(existing_file(file)), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{file} cannot be read at line {line}: {error.problem}.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{file} is not valid YAML: {error}") from error
