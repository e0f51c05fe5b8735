"""Everything that decides what a fit gives, checked and with its size's preset filled in."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from acton.lexicon.config import LexiconConfig
from acton.methods.registry import find_encoder, find_method
from acton.motion.body import Body, BodyKind
from acton.motion.parts import joint_groups
from acton.motion.recording import Recording
from acton.settings import Settings, merged, nested, require, typed
from acton.training.config import TrainConfig

if TYPE_CHECKING:
    import torch

    from acton.methods.base import Method

Size = Literal["tiny", "small", "paper"]


@dataclass(kw_only=True)
class Recipe:
    method: str = "invariant_statistics"
    """The encoder: the name of a built-in method, or `module:Class` for your own."""
    size: Size = "small"
    """The preset for the other settings. Unless it is given, it is paper on a GPU and small on a CPU."""
    seed: int = 0
    """The seed of training and clustering."""
    body: BodyKind = "core"
    """The joints that the model sees. core is the 13 that every skeleton has, at a standard size. standard also levels
    them and gives them standard bones. all is the corpus's own joints in metres, and the model then needs those."""
    repair: bool = True
    """Whether to mend the faults of capture, and to complete a partial body."""
    rate: float | None = 30.0
    """The frames per second that the model sees. null is the corpus's own rate."""
    dims: Literal[2, 3] | None = None
    """3 lifts 2D recordings, and 2 drops the depth of 3D ones. null is 3, except for body=all on a 2D corpus."""
    model: dict[str, Any] = field(default_factory=dict)
    """The method's Config."""
    train: TrainConfig = field(default_factory=TrainConfig)
    lexicon: LexiconConfig = field(default_factory=LexiconConfig)
    parts: Any = None
    """The body parts that get actons of their own, such as `[arms,legs,trunk]`. Once it has been checked, this holds
    each part's joints."""

    def __post_init__(self) -> None:
        require(0 <= self.seed < 2**31, "seed must be from 0 to 2147483647.")
        require(self.rate is None or 1 <= self.rate <= 1000, "rate must be from 1 to 1000 frames per second.")
        require(isinstance(self.model, dict), "model must be the method's settings, such as {'crops': 16}.")
        self.parts = joint_groups(self.parts)
        require(self.body != "all" or not self.parts, "parts are made of the core body's joints; add body=core.")

    @classmethod
    def resolve(cls, settings: Mapping[str, Any]) -> Recipe:
        """`settings` may be nested, or have dotted keys."""
        asked = typed(cls, nested(settings))
        recipe = typed(cls, merged(nested(find_encoder(asked.method).presets.get(asked.size, {})), nested(settings)))
        model = asdict(recipe.model_config)
        if "acton_seconds" in model.keys() - asked.model.keys() and recipe.lexicon.seconds != "auto":
            model["acton_seconds"] = recipe.lexicon.seconds
        return replace(recipe, model=model)

    @property
    def method_class(self) -> type[Method]:
        return find_method(self.method)

    @property
    def model_config(self) -> Any:
        return typed(find_encoder(self.method).Config, self.model, "model.")

    def as_settings(self) -> Settings:
        """`parts` is left out where there are none."""
        return {key: value for key, value in asdict(self).items() if key != "parts" or value}

    def body_for(self, recordings: Sequence[Recording]) -> Body:
        return Body.fitting(recordings, self.body, self.rate, self.dims, self.repair)

    def new_method(self, body: Body, device: torch.device) -> Method:
        from acton.hardware import seeded

        with seeded(self.seed):
            return self.method_class(self.model_config, body).to(device).eval()
