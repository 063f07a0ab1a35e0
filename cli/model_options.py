"""The flags of the commands that need models and no store."""

import argparse
from pathlib import Path

from ..core.config import load_config
from ..models import load_models
from ..models.model import Model


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="DIR", help="a model, in place of the shipped one")
    parser.add_argument("--config", type=Path, metavar="FILE", help="default: moodvane.toml")
    parser.add_argument("--json", action="store_true", help="print JSON")


def chosen_models(args: argparse.Namespace) -> dict[str, Model]:
    settings = load_config(args.config).models
    return load_models(args.model or settings.folder, en=settings.en, zh=settings.zh)
