"""Nothing that this project starts reports on its use."""

import os


def turn_off_telemetry() -> None:
    for name in ("MLFLOW_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DVC_NO_ANALYTICS"):
        os.environ.setdefault(name, "true")
