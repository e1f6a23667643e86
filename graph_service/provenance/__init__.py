"""How machine-learning results were made, as nodes in the terms of W3C PROV."""
