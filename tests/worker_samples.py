"""Work that goes wrong in each way that it can. Worker processes import this, so it imports nothing slow."""

import faulthandler
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path


def misbehave(how):
    if how == "crash":
        faulthandler._sigsegv()
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "hang":
        Path("hanging.tmp").write_text(str(os.getpid()))
        Path("hanging.tmp").replace("hanging")
        time.sleep(600)
    if how == "raise":
        raise KeyError("font")
    if how == "hoard":
        bytearray(1 << 60)


class Jobs:
    """A job is a word that says what to do. The result is that word and the process that did it."""

    def __init__(self, on_prepare=""):
        self.on_prepare, self.is_poisoned = on_prepare, False

    def prepare(self):
        misbehave(self.on_prepare)

    def __call__(self, job, tell):
        misbehave("crash" if self.is_poisoned else job)
        self.is_poisoned = job == "poison"
        if job == "long":
            for page in range(10):
                tell(page, 1)
                time.sleep(0.05)
        if job == "wait":
            while not Path("go").exists():
                tell(None, 1)
                time.sleep(0.01)
        if job == "go":
            Path("go").touch()
        return job, os.getpid()


def in_this_process(task, jobs, size, timeout, watch=lambda note: None):
    for number, job in enumerate(jobs):
        if not number:
            task.prepare()
        yield task(job, lambda note, timeouts: watch(note))


@contextmanager
def without_workers():
    """A command's work is done here, where the model is loaded already and a test's patches hold."""
    from unittest.mock import patch

    with ExitStack() as stack:
        for module in ("batch", "model_files", "labelling.run"):
            stack.enter_context(patch(f"spatial_modernbert.{module}.in_workers", in_this_process))
        yield


def damage_the_pdf_library():
    """In a worker, it fails on a file that is named for a failure. The command's own process can import no model."""
    if "--multiprocessing-fork" not in sys.argv:
        sys.modules.update(dict.fromkeys(["torch", "transformers", "onnxruntime"]))
        return
    import pypdfium2

    def open_badly(document, source, *arguments, opening=pypdfium2.PdfDocument.__init__, **options):
        Path(f"opened-by-{os.getpid()}").touch()
        misbehave(Path(source).stem.rpartition("-")[2])
        opening(document, source, *arguments, **options)

    pypdfium2.PdfDocument.__init__ = open_badly


def start(*arguments):
    """The command with real workers, and a PDF library that is damaged in each."""
    Path("sitecustomize.py").write_text("import worker_samples; worker_samples.damage_the_pdf_library()")
    paths = filter(None, [str(Path.cwd()), str(Path(__file__).parent), os.environ.get("PYTHONPATH")])
    return subprocess.Popen(
        [sys.executable, "-m", "spatial_modernbert", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
