"""Keep the libraries that papeles loads from reporting home: users' documents are confidential."""

import os
import sys


def switch_off() -> None:
    """Each library reads its variable as it loads, in this process or in a child. One that has loaded is told."""
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if runtime := sys.modules.get("onnxruntime"):
        runtime.disable_telemetry_events()
    if hub := sys.modules.get("huggingface_hub.constants"):
        vars(hub)["HF_HUB_DISABLE_TELEMETRY"] = True
