"""What earlier formats left unsaid, as today's settings. With these, today's code gives the tokens that they gave."""

from acton.methods.registry import find_encoder
from acton.methods.statistics_encoder import StatisticsEncoder
from acton.settings import Settings, merged

BODY_BEFORE_3 = {"on_figure": False, "repair": False, "ignored": ()}
MODELS_BEFORE_3: dict[str, Settings] = {
    "invariant_statistics": {
        "adapts": False,
        "acton_seconds": None,
        "smoothing_seconds": 0.0,
        "stride_seconds": 0.0,
        "still_deviation": 1e-3,
        "still_speed": 0.0,
        "pose_weight": 0.5,
        "coordination": 0.0,
        "noisy": 0.0,
        "displaced": 0.0,
    },
    **{method: {"position_codes": True} for method in ("tan", "tcn", "tcc")},
}


def earlier_body(dims: int) -> Settings:
    """A 3D model from before format 4 refused 2D recordings. It has the first lifter, whatever later ones there are."""
    return BODY_BEFORE_3 | {"lifter": 1 if dims == 3 else None}


def earlier_model(method: str) -> Settings:
    return MODELS_BEFORE_3.get(method, {}) | _model_before_4(method)


def current_recipe(stored: Settings, version: int) -> Settings:
    if version >= 4:
        return stored
    if version == 3:
        return merged({"model": _model_before_4(stored["method"])}, stored)
    return merged({"repair": False, "model": earlier_model(stored["method"])}, stored)


def _model_before_4(method: str) -> Settings:
    return {"lifted": 0.0} if issubclass(find_encoder(method), StatisticsEncoder) else {}


def without_earlier_defaults(settings: Settings, earlier: Settings) -> Settings:
    """For a fingerprint that has to stay what it was when these settings did not exist."""
    return {key: value for key, value in settings.items() if key not in earlier or value != earlier[key]}
