"""A recipe: everything that decides a training run, read from a TOML file."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, replace
from importlib.resources import files
from math import ceil
from pathlib import Path
from typing import Any, get_type_hints

from transformers import TrainingArguments

from ..inference.configuration_spatial_modernbert import SpatialModernBertConfig
from ..inference.document_json import MalformedError, read_at, reader_for
from ..inference.page import InputError
from ..inference.text_files import decoded, keyword
from .augmentation import Augmentation
from .field_sets import SetMapping
from .generator import BUSINESS_SHARE

# An item of `Batches` is a whole batch, and they are read in order.
FIXED_ARGUMENTS: dict[str, Any] = {
    "per_device_train_batch_size": 1,
    "train_sampling_strategy": "sequential",
    "remove_unused_columns": False,
}
KEYWORD_SETTINGS = ("preset", "optimizer", "document_type")  # whose letter case does not count


def check_names(settings: dict[str, Any], known: type) -> None:
    if unknown := settings.keys() - {setting.name for setting in fields(known)}:
        raise ValueError(f"{min(unknown)!r} is not a setting of {known.__name__}")


def built(kind: type, settings: dict[str, Any], **parts: Any) -> Any:
    """With each setting of its declared type: as text, "false" would be true. `parts` are built already."""
    check_names(settings, kind)
    for setting in fields(kind):
        if setting.default is setting.default_factory is MISSING and setting.name not in settings | parts:
            raise ValueError(f"{setting.name} is missing")
    hints = get_type_hints(kind)
    try:
        read = {name: read_at(name, reader_for(hints[name]), value) for name, value in settings.items()}
    except MalformedError as error:
        raise ValueError(f"{error.place.removeprefix('.')} {error.problem}") from None
    return kind(**read | {name: keyword(read[name]) for name in KEYWORD_SETTINGS if name in read}, **parts)


@dataclass(frozen=True)
class Stage:
    """One run of the Trainer, from the weights that the stage before it left."""

    steps: int = 0
    pages_per_step: int = 32
    # Set name to its share of the pages; the rest are generated.
    real_sets: dict[str, float] = field(default_factory=dict)
    business_share: float = BUSINESS_SHARE  # of the generated pages; the rest are report pages
    fields: bool = False  # whether the heads for fields, line items and the document's type learn
    trees: bool = True  # whether those for cell kinds, parents and titles learn
    replay: float = 0.0  # share of the pages that are drawn as in the stage before; the shares above are of the rest
    keep: float = 0.0  # share of the weights from before the stage that is mixed back in at its end
    optimizer: str = "adamw"  # or "muon" for the hidden matrices, with AdamW for the rest
    trainer: dict[str, Any] = field(default_factory=dict)  # `TrainingArguments`
    tables: bool = True  # whether the encoder and its heads for tables learn; if not, tables come out as before
    # With muon: the start of some weights' names, to a factor on their learning rate.
    rates: dict[str, float] = field(default_factory=dict)
    epochs: float = 0  # in place of `steps`: how often the stage draws as many pages of its own real sets as they hold
    # Set name to how many times as often a page is drawn if the model, as the stage starts, gets a table on it wrong.
    hard_pages: dict[str, int] = field(default_factory=dict)
    keep_from: int = 0  # the number of the stage whose starting weights `keep` mixes in, if not this one
    average: int = 1  # the stage ends with the mean of this many last checkpoints

    def __post_init__(self) -> None:
        check_names(self.trainer, TrainingArguments)
        if fixed := self.trainer.keys() & {*FIXED_ARGUMENTS, "max_steps", "output_dir"}:
            raise ValueError(f"{min(fixed)!r} cannot be set; use steps, pages_per_step and --output")
        if bool(self.steps) == bool(self.epochs):
            raise ValueError("a stage needs either steps or epochs")
        if not (self.steps >= 1 or self.epochs > 0) or self.pages_per_step < 1:
            raise ValueError("steps and pages_per_step must be at least 1, and epochs above 0")
        if self.epochs and not self.own_real_share > 0:
            raise ValueError("epochs count the pages of real_sets, and this stage draws none; give steps")
        if self.optimizer not in ("adamw", "muon"):
            raise ValueError(f'optimizer must be "adamw" or "muon", not {self.optimizer!r}')
        if not (self.tables or self.fields):
            raise ValueError("a stage needs tables or fields")
        if self.rates and (self.optimizer != "muon" or min(self.rates.values()) < 0):
            raise ValueError('rates need optimizer = "muon", and cannot be negative')
        if self.hard_pages.keys() - self.real_sets.keys() or min(self.hard_pages.values(), default=1) < 1:
            raise ValueError("hard_pages gives some of real_sets a whole number from 1")
        if self.average < 1:
            raise ValueError("average must be at least 1")
        if not 0 <= sum(self.real_sets.values()) <= 1:
            raise ValueError("the shares of real_sets must add up to 1 at most")
        if not (0 <= self.business_share <= 1 and 0 <= self.replay <= 1 and 0 <= self.keep <= 1):
            raise ValueError("business_share, replay and keep must be from 0 to 1")

    @property
    def own_real_share(self) -> float:
        return sum(self.real_sets.values()) * (1 - self.replay)

    def counted(self, pages_in: Callable[[str], int]) -> Stage:
        """This stage with its epochs as steps. Generated and replayed pages come on top of an epoch."""
        if not self.epochs:
            return self
        pages = self.epochs * sum(pages_in(name) for name, share in self.real_sets.items() if share)
        return replace(self, steps=ceil(round(pages / self.own_real_share / self.pages_per_step, 6)), epochs=0)

    def replaying(self, earlier: Stage) -> Stage:
        """This stage with the earlier one's pages mixed in."""
        parts = [(self, 1 - self.replay), (earlier, self.replay)]
        real_sets = {
            name: sum(weight * stage.real_sets.get(name, 0) for stage, weight in parts)
            for name in self.real_sets | (earlier.real_sets if self.replay else {})
        }
        generated = [weight * (1 - sum(stage.real_sets.values())) for stage, weight in parts]
        business = generated[0] * self.business_share + generated[1] * earlier.business_share
        return replace(self, real_sets=real_sets, business_share=business / (sum(generated) or 1), replay=0)


@dataclass(frozen=True)
class Recipe:
    preset: str
    stages: list[Stage]
    backbone: str | None = (
        None  # the pretrained model that gives tokenizer and token embeddings; for `paper`, layers too
    )
    start: str | None = None  # in its place, a trained model to go on from: "shipped", a folder or a Hub repo
    seed: int = 0
    config: dict[str, Any] = field(default_factory=dict)  # changes to the preset
    grid_sets: dict[str, float] = field(default_factory=dict)  # real table content for the generator, with weights
    prose_set: str | None = None
    product_set: str | None = None
    augmentation: Augmentation = field(default_factory=Augmentation)
    mappings: dict[str, SetMapping] = field(default_factory=dict)  # by set
    pretrained_layers: bool = True  # for `paper`; without them it may be of any size

    def __post_init__(self) -> None:
        if (self.backbone is None) == (self.start is None):
            raise ValueError("it needs either a backbone or a start")
        if self.stages and self.stages[0].replay:
            raise ValueError("the first stage has nothing to replay")
        if any(not 0 <= stage.keep_from <= number for number, stage in enumerate(self.stages, 1)):
            raise ValueError("keep_from must be the number of that stage or an earlier one")
        check_names(self.config, SpatialModernBertConfig)
        config = SpatialModernBertConfig.from_preset(self.preset, **self.config)
        if config.positions == "words" and self.augmentation.box_noise_keeps_order:
            raise ValueError('box_noise_keeps_order needs positions = "tokens"')
        if unused := self.mappings.keys() - {*self.sets}:
            raise ValueError(f"there is a mapping for {min(unused)!r}, but no stage uses that set")
        mapped = {label for mapping in self.mappings.values() for label in mapping.labels.values()}
        if (self.backbone or "labels" in self.config) and (unknown := mapped - {"", "number", *(config.labels or [])}):
            raise ValueError(f"a mapping leads to {min(unknown)!r}, which is not one of the model's labels")
        if self.start and "labels" in self.config and not any(stage.fields for stage in self.stages):
            raise ValueError("new labels need a stage with fields = true")

    @property
    def sets(self) -> list[str]:
        names = [*self.grid_sets, self.prose_set, self.product_set]
        return [name for name in names if name] + [name for stage in self.stages for name in stage.real_sets]


def read_settings(name_or_path: str | Path, beside: Path = Path()) -> dict[str, Any]:
    """A recipe's keys over those of its `base`. Tables such as `config` are merged, and the stages are replaced."""
    packaged = files(__package__) / "recipes" / f"{name_or_path}.toml"
    source = packaged if packaged.is_file() else beside / name_or_path
    if not source.is_file():
        raise InputError(f"{name_or_path}: there is no such recipe. Give a TOML file, or compact or paper")
    try:
        own = tomllib.loads(re.sub("\r\n?", "\n", decoded(source.read_bytes())))
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from error
    if "base" not in own:
        return own
    base = read_settings(own.pop("base"), (beside / name_or_path).parent)
    if own.keys() & {"backbone", "start"}:
        base = {key: value for key, value in base.items() if key not in ("backbone", "start")}
    if "stages" in own:
        used = {name for stage in own["stages"] for name in stage.get("real_sets", {})}
        base["mappings"] = {name: mapping for name, mapping in base.get("mappings", {}).items() if name in used}
    tables = [key for key in own if isinstance(own[key], dict) and isinstance(base.get(key), dict)]
    return base | own | {key: base[key] | own[key] for key in tables}


def read_augmentation(settings: dict[str, Any] | bool, preset: str | None) -> Augmentation:
    if settings is False:
        return Augmentation.none()
    return built(
        Augmentation, {"box_noise_keeps_order": keyword(preset) == "paper"} | ({} if settings is True else settings)
    )


def read_recipe(name_or_path: str | Path) -> Recipe:
    """A TOML file, or the name of a recipe in the package."""
    try:
        settings = read_settings(name_or_path)
        stages = [built(Stage, stage) for stage in settings.pop("stages", [])]
        if not stages:
            raise ValueError("it has no [[stages]]")
        augmentation = read_augmentation(settings.pop("augmentation", True), settings.get("preset"))
        mappings = {name: built(SetMapping, mapping) for name, mapping in settings.pop("mappings", {}).items()}
        return built(Recipe, settings, stages=stages, augmentation=augmentation, mappings=mappings)
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{name_or_path}: it is not a valid recipe: its bases go round in a circle") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{name_or_path}: it is not a valid recipe: {error}") from error
