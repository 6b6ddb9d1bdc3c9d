"""The words that stand for yes and no."""

from collections.abc import Mapping

# With what German, French and Spanish spreadsheets save. No T or F: in life data, F means failed.
FLAGS: Mapping[str, float] = {
    **dict.fromkeys(["1", "yes", "y", "true", "ja", "wahr", "oui", "vrai", "sí", "verdadero"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "nein", "falsch", "non", "faux", "falso"], 0.0),
}
