"""The words that stand for yes and no."""

from collections.abc import Mapping

# The last of each are what a German, French or Spanish spreadsheet saves.
FLAGS: Mapping[str, float] = {
    **dict.fromkeys(["1", "yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "sí", "verdadero"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso"], 0.0),
}
