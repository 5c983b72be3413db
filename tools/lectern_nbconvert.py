"""Jupyter's "Executable Script" for Lectern's notebooks. Without this, nbconvert runs the cells together."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_client.kernelspec import get_kernel_spec
from nbconvert.exporters import Exporter


class RhaiExporter(Exporter):
    """Leaves the work to `lectern export`, in the program that the kernel runs."""

    output_mimetype = "text/plain"

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> tuple[Any, dict[str, Any]]:
        notebook, resources = super().from_notebook_node(nb, resources, **options)
        kernel = get_kernel_spec("lectern")
        program = kernel.argv[0].replace("{resource_dir}", kernel.resource_dir)
        with TemporaryDirectory() as folder:
            source, script = Path(folder, "notebook.ipynb"), Path(folder, "script.rhai")
            nbformat.write(notebook, source)  # type: ignore[no-untyped-call]
            # As for any language, the script goes without attachments. A temporary file needs no record of its export.
            command = [program, "export", str(source), "-o", str(script), "--force"]
            environment = {**os.environ, "XDG_STATE_HOME": folder}
            result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
            if result.returncode:
                raise RuntimeError(result.stderr)
            return script.read_text(encoding="utf-8"), {**resources, "output_extension": ".rhai"}
