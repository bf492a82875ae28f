"""A folder that runs as a Hugging Face Space on CPU Basic.

A Space installs `requirements.txt` before its other files are there, and this package is on no index. So the
package's source lies beside `app.py`, where Python finds it, and the requirements name only what it depends on.
"""

from __future__ import annotations

import os
import shutil
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement

import spatial_modernbert
from spatial_modernbert.inference.page import InputError

CPU_WHEELS = "https://download.pytorch.org/whl/cpu"  # PyPI's torch brings gigabytes of CUDA
# A Space is built anew at each push, and should not meet a release that the tests never saw.
TESTED = {"torch": "2.13.0+cpu", "transformers": "5.27.1", "pypdfium2": "5.16.1"}
MODEL_SUFFIXES = (".json", ".safetensors")
APP = '''"""Starts the app, with the package and the model that lie beside this file."""

import os
from pathlib import Path

from spatial_modernbert.space.app import serve

if __name__ == "__main__":
    serve(Path(__file__).parent / "model", host=os.environ.get("GRADIO_SERVER_NAME"))
'''


def requirements() -> list[str]:
    """Those of the plain install and of OCR. Gradio comes by the card's `sdk_version`."""
    needs = map(Requirement, metadata.requires("spatial-modernbert") or ())
    return [f"--extra-index-url {CPU_WHEELS}"] + [
        f"{need.name}=={TESTED[need.name]}" if need.name in TESTED else f"{need.name}{need.specifier}"
        for need in needs
        if need.marker is None or need.marker.evaluate({"extra": "ocr"})
    ]


def write_space(folder: str | os.PathLike[str], model_folder: str | os.PathLike[str]) -> Path:
    """Write the app, the package's source and the model. Those of an earlier call are replaced."""
    folder, model = Path(folder), Path(model_folder).resolve()
    source = Path(spatial_modernbert.__file__).parent.resolve()
    package_copy, model_copy = folder / source.name, folder / "model"
    if not (model / "config.json").is_file():
        raise InputError(f"{model_folder}: it is no model folder, as it has no config.json")
    if source.is_relative_to(package_copy.resolve()) or model.is_relative_to(model_copy.resolve()):
        raise InputError(f"{folder}: it holds the package or the model that is to be copied. Choose another folder")
    for copy in (package_copy, model_copy):
        if copy.exists():
            shutil.rmtree(copy)
    shutil.copytree(source, package_copy, ignore=shutil.ignore_patterns("__pycache__", "checkpoint", "space"))
    # In a checkout, the app does not lie inside the package's folder.
    shutil.copytree(Path(__file__).parent, package_copy / "space", ignore=shutil.ignore_patterns("__pycache__"))
    model_copy.mkdir()
    for path in model.iterdir():
        if path.suffix in MODEL_SUFFIXES:
            shutil.copyfile(path, model_copy / path.name)
    (folder / "README.md").write_bytes((resources.files("spatial_modernbert.hub_card") / "space.md").read_bytes())
    (folder / "requirements.txt").write_text("\n".join(requirements()) + "\n", encoding="utf-8")
    (folder / "app.py").write_text(APP, encoding="utf-8")
    return folder
