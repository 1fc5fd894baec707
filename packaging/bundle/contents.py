"""What the offline app leaves out. Run this to check that promview can do without it."""

import ast
import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "promview"

# GPL-only (readline, gdbm), or large and never imported by promview.
UNWANTED_MODULES = [
    *("readline", "_gdbm", "dbm.gnu", "dbm.ndbm", "tkinter", "IPython", "pandas", "transformers"),
    *("pytest", "hypothesis", "mypy", "huggingface_hub", "lxml", "pyqtgraph.examples"),
    *("pyqtgraph.opengl", "torch.utils.tensorboard", "onnxruntime.transformers"),
    *("_pytest", "networkx", "pygments", "rich", "charset_normalizer", "fsspec"),
    *("requests", "urllib3", "jinja2", "PIL._avif", "PIL.AvifImagePlugin", "onnx.reference"),
    *("scipy.io", "scipy.signal", "scipy.datasets", "scipy.odr"),
    *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick"),
    *("pyproj", "tifffile", "psutil", "pydantic"),
]
UNWANTED_FILES = re.compile(
    r"torch/(test|include)/|torch/bin/(?!torch_shm_manager)|torch/lib/.*(test|\.lib$)"
    r"|PySide6/(Qt/)?translations/|plugins/(egldeviceintegrations|generic|tls|networkinformation)/"
    r"|(?i:virtualkeyboard|qpdf|eglfs|qvnc|qlinuxfb|qgtk3|lottie)|Qt6?(Quick|Qml|Pdf|Network)"
    r"|/lib(gtk|gdk|atk|atspi|cairo|pango|pixman|epoxy|thai|datrie)"  # only qgtk3 needs these
    r"|opengl32sw|opencv_videoio_ffmpeg"  # Windows loads these only for OpenGL and for video
    r"|torch/_inductor/(codegen|fx_passes|kernel)/|torch/_vendor/quack/"
    # Of these, the compiled modules are enough. torch reads only the source of its settings.
    r"|torch/(_dynamo|_inductor|_functorch|testing|distributed|ao|onnx|fx)/(?!.*config).*\.py$"
    r"|mpl-data/sample_data/|cv2/data/.*\.xml|onnx/backend/test/"
)


def import_without_the_unwanted() -> None:
    """Run each of promview's imports, the late ones too. What they import in turn counts."""
    sys.modules.update(dict.fromkeys(UNWANTED_MODULES))
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                exec(compile(ast.Module([node], []), file, "exec"), {})


if __name__ == "__main__":
    import_without_the_unwanted()
