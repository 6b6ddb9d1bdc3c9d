"""Results do not depend on the disk, the user's matplotlib, or where text was pasted from."""

import io
import sys
from types import SimpleNamespace

import matplotlib.style
import pdfplumber
import pytest
from snakemake.settings.types import StorageSettings
from workdir import PLAIN, PLUGIN, Workdir

import luckreport
from luckreport.errors import LuckError
from luckreport.families.plugins import load_plugins
from luckreport.figures import draw_all
from luckreport.pipeline.paths import Folder, remove_folders, write_json
from luckreport.pipeline.snakemake_internals import refuse_remote_storage
from luckreport.report.blocks import Document, Paragraph, Run
from luckreport.report.pdf import write as to_pdf
from luckreport.scenario.document import read_document


@pytest.mark.parametrize("ignoring_case", [["path", "work"], ["path"], ["work"]])
def test_a_folder_under_two_names_is_kept(tmp_path, monkeypatch, ignoring_case):
    monkeypatch.chdir(tmp_path)
    # A link stands in for the other case, which lets this run on any disk.
    old, new, gone = (Folder("scenarios", name) for name in ("old", "new", "gone"))
    for part in ignoring_case:
        getattr(old, part).mkdir(parents=True)
        getattr(new, part).symlink_to("old")
    for folder in (old, new, gone):
        folder.fill("report", {"report.html": b"fresh"})
        write_json(folder.work / "report.json", {"error": ""})
    remove_folders("scenarios", ["old", "gone"], keep=["new"])
    assert new.is_whole("report") and new.record("report") == {"error": ""}
    assert not gone.path.exists() and not gone.work.exists()
    assert [part for part in ("path", "work") if getattr(old, part).exists()] == ignoring_case


def test_a_users_style_changes_no_figure_and_is_left_in_place(tmp_path):
    Workdir(tmp_path, {"s.yaml": PLAIN + "datasets: {d: {values: [1, 2]}}\n"})
    study = luckreport.analyse(tmp_path / "s.yaml")._study
    plain = draw_all(study)
    own = {"lines.marker": "x", "font.style": "italic", "path.sketch": (1, 100, 2), "figure.frameon": False}
    with matplotlib.style.context(["dark_background", "ggplot", own]):
        assert draw_all(study) == plain
        assert matplotlib.rcParams["lines.marker"] == "x"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_no_break_spaces_stay_in_quotes_only(tmp_path, encoding):
    text = "é€:~a\r\nb:\r\n~~'k~1':~&x~\"é~\\t\"\r\n~~c:~[*x,~'it''s~~a\r\n~~~~b~']\r\n"
    (path := tmp_path / "s.yaml").write_bytes(text.replace("~", "\xa0").encode(encoding))
    inner = {"k\xa01": "é\xa0\t", "c": ["é\xa0\t", "it's\xa0\xa0a b\xa0"]}
    assert read_document(path).data == {"é€": "a", "b": inner}


def test_where_finds_a_label_with_a_no_break_space(tmp_path):
    scenario = PLAIN + "datasets: {d: {file: d.csv, values: x, where: {site: 'North\xa0Sea'}}}\n"
    Workdir(tmp_path, {"s.yaml": scenario, "d.csv": "site,x\nNorth\xa0Sea,1\nNorth\xa0Sea,2\nBaltic,40\n"})
    assert luckreport.analyse(tmp_path / "s.yaml").tables["bounds"].tau.item() == 3


def test_a_doi_is_copied_from_the_pdf_as_written():
    doi = "https://doi.org/10.1080/15598608.2009.10411924"
    blocks = [Paragraph([Run(doi)]), Paragraph([Run(doi, code=True)]), Paragraph([Run("x" * 400)])]
    with pdfplumber.open(
        io.BytesIO(to_pdf(Document(title="T", subtitle="", author="", blocks=blocks)))
    ) as pdf:
        page = pdf.pages[0]
        text = page.extract_text()
        assert text.splitlines().count(doi) == 2 and "\u200b" not in text
        assert text.count("x") == 400 and max(c["x1"] for c in page.chars) < page.width - 50


def test_a_plugin_runs_as_an_imported_module_does(tmp_path):
    extra = "\nimport dataclasses\nHOME = __file__\n@dataclasses.dataclass\nclass Pair:\n    first: int\n"
    (path := tmp_path / "own.py").write_text(f"from __future__ import annotations\n{PLUGIN}{extra}", "utf-8")
    module = sys.modules[load_plugins([path])["rayleigh"].__module__]
    assert module.Pair(1).first == 1 and str(path) == module.HOME


def test_a_plugin_that_fails_halfway_fails_every_time(tmp_path):
    (path := tmp_path / "own.py").write_text(f"{PLUGIN}1 / 0\n", "utf-8")
    for _ in range(2):
        with pytest.raises(
            LuckError, match=rf"own.py, line {len(PLUGIN.splitlines()) + 1} could not be loaded"
        ):
            load_plugins([path])


def test_a_storage_provider_is_refused_before_any_job():
    workflow = SimpleNamespace(storage_settings=StorageSettings(default_storage_provider="fs"))
    with pytest.raises(LuckError, match="Remove default-storage-provider"):
        refuse_remote_storage(workflow)
