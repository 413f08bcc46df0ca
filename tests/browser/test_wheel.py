import subprocess
import sys
import zipfile

from scripts.browser import ROOT, serving


def test_the_wheel_alone_serves_a_demo_from_any_folder(tmp_path, monkeypatch, new_tab):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    found = subprocess.check_output(
        [sys.executable, "-c", "import holdout_core; print(holdout_core.__file__)"], text=True
    )
    assert found.startswith(str(tmp_path))

    with serving(tmp_path / "home") as address:
        tab = new_tab(address)
        tab.press("Open")
        assert "2,500 rows" in tab.text()
        # The packaged settings are in force: this is the theme's colour.
        colour = tab.button("Next: design the test").evaluate("button => getComputedStyle(button).backgroundColor")
        assert colour == "rgb(31, 111, 178)"
