"""How a decision rule behaves before any data, by exact sums and quadrature."""
