"""ONNX Runtime, imported so that it reports to no one, and so that a Hub user can load the model without it."""

import importlib
import os

# It reports to Microsoft unless this is set before it starts. The call below covers its Windows provider.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
onnxruntime = importlib.import_module("onnxruntime")
onnxruntime.disable_telemetry_events()
