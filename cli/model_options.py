"""The flags of the commands that need models and no store."""

import argparse

from ..core.config import load_config
from ..models import load_models
from ..models.model import Model
from .options import add_config_argument, add_json_argument, add_model_argument


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    add_config_argument(parser)
    add_json_argument(parser)


def chosen_models(args: argparse.Namespace) -> dict[str, Model]:
    settings = load_config(args.config).models
    return load_models(args.model or settings.folder, en=settings.en, zh=settings.zh)
