from pathlib import Path

import pytest
from transformers import ModernBertConfig, ModernBertModel

import spatial_modernbert
from spatial_modernbert import SpatialModernBertConfig, SpatialModernBertForTableExtraction

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shipped():
    return spatial_modernbert.load()


@pytest.fixture(scope="session")
def processor(shipped):
    return shipped.processor


@pytest.fixture(scope="session")
def report_pdf():
    return ROOT / "examples" / "report.pdf"


@pytest.fixture(scope="session")
def shared():
    """The annotated sets and the independent scorer, which are not part of the project."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the annotated sets are not beside the checkout")
    return folder


@pytest.fixture
def tiny_model():
    def make(preset, **settings):
        sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
        return SpatialModernBertForTableExtraction(
            SpatialModernBertConfig.from_preset(preset, **sizes | settings)
        ).eval()

    return make


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory, processor):
    folder = tmp_path_factory.mktemp("backbone")
    ModernBertModel(
        ModernBertConfig(hidden_size=132, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2)
    ).save_pretrained(folder)
    processor.tokenizer.save_pretrained(folder)
    return folder
