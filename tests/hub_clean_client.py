"""What a user does who has transformers and not our package: `python hub_clean_client.py REPO` writes report.json.

It runs beside report.pdf, invoice.pdf and the manual's example, and also loads all that `saved.json` there lists.
"""

import io
import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

from huggingface_hub import ModelCard
from transformers import Trainer, TrainingArguments, pipeline


def save_every_way(model, processor, folder, prefix):
    """Teach the model a new label, and return its result and the folders and repos that should now give the same."""
    old_labels = processor.labels
    model.set_labels([*old_labels, "plate"])
    extract = pipeline("table-extraction", model=model, processor=processor)
    # Folders of one name share their imported code, which saves time.
    folders = {way: str(folder / way / "model") for way in ("model", "pipeline", "trainer", "bare-trainer", "both")}
    repos = {way: f"ada/{prefix}-{way}" for way in ("model", "pipeline", "trainer")}

    model.save_pretrained(folders["model"])
    model.push_to_hub(repos["model"])
    processor.push_to_hub(repos["model"])  # it still has the old labels, and must not spoil the repo
    extract.save_pretrained(folders["pipeline"])
    extract.push_to_hub(repos["pipeline"])
    processor.save_pretrained(folders["both"])
    model.save_pretrained(folders["both"])
    arguments = TrainingArguments(folders["trainer"], hub_model_id=repos["trainer"], use_cpu=True, report_to="none")
    Trainer(model, arguments).save_model(folders["bare-trainer"])
    Trainer(model, arguments, processing_class=processor).push_to_hub()
    model.eval()
    return dict.fromkeys([*folders.values(), *repos.values()], extract("invoice.pdf"))


def run_card(repo):
    names, printed = {}, io.StringIO()
    with redirect_stdout(printed):
        for snippet in re.findall(r"```python\n(.*?)```", ModelCard.load(repo).text, re.DOTALL):
            exec(snippet, names)
    return names, printed.getvalue()


def reload(place):
    extract = pipeline("table-extraction", model=place, trust_remote_code=True)
    return {"document": extract("invoice.pdf"), "last_label": extract.processor.labels[-1]}


def main(repo):
    sys.modules["spatial_modernbert"] = None
    names, printed = run_card(repo)
    report = {"printed": printed, "document": names["document"]}
    report["classes"] = [type(names[name]).__name__ for name in ("model", "processor")] + [str(names["model"].dtype)]
    report["without_task"] = pipeline(model=repo, trust_remote_code=True)("report.pdf")
    manual = {}
    exec(Path("manual.py").read_text().replace("hub/model", repo).replace("examples/", ""), manual)
    model, processor, report["manual"] = manual["model"], manual["processor"], manual["extract"]("report.pdf")
    saved = json.loads(Path("saved.json").read_text()) | save_every_way(model, processor, Path("remote"), "remote")
    report["reloaded"] = {place: reload(place) | {"expected": expected} for place, expected in saved.items()}
    Path("report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1])
