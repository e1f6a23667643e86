"""The portfolio. Nothing imports these files: `mle.assembly` joins each with the `parts` it uses into one script."""
