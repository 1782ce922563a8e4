import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_wheel_holds_all_that_the_examples_need(tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info")
    shutil.copytree(Path(__file__).parents[1], "clone", ignore=litter)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "site", "./clone"], check=True
    )
    shutil.rmtree("clone")
    script = (
        "import rowsmith; from rowsmith.recipes import BUILT_IN; print(rowsmith.__file__);"
        "assert all(rowsmith.build(name).release for name in BUILT_IN)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd="site", text=True).startswith(str(tmp_path))
