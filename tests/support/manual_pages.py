"""The pages of the manual, and the examples in them."""

import re
from pathlib import Path

import yaml

import luckreport
from luckreport.scenario.load import load_config

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.S)


def last_result(page, folder):
    """Runs each YAML block. One without a family or components extends the scenario before it."""
    (folder / "scenarios").mkdir()
    (folder / "data").mkdir()
    for text in blocks(page, "csv"):
        (folder / "data/pumps.csv").write_text(text)
    plugins = [folder / "plugin.py"] * len(code := blocks(page, "python"))
    for path, text in zip(plugins, code, strict=True):
        path.write_text(text, "utf-8")
    path, scenario, result = folder / "scenarios/s.yaml", {}, None
    for text in blocks(page, "yaml"):
        part = yaml.load(text, yaml.BaseLoader)
        if "formats" in part:
            path.write_text(text, "utf-8")
            assert load_config([path]).model_fields_set == set(part)
            continue
        scenario = part if "family" in part or "components" in part else scenario | part
        path.write_text(yaml.dump(scenario, sort_keys=False), "utf-8")
        result = luckreport.analyse(path, plugins=plugins)
        assert "Summary" in result.html()
    return result
